"""Freeze the SVM Lab that is installed in this Python, into the folder given. build.py runs it in a clean one."""

import filecmp
import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

import PyInstaller.__main__
import shipped_loops

from svmlab.ui.shell.desktop.program import save_icon

_ICONS = {"win32": ("icon.ico", 256), "darwin": ("icon.icns", 1024)}


def main(dist: Path) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        prepared = Path(scratch)
        subprocess.run([sys.executable, shipped_loops.__file__, prepared / shipped_loops.FOLDER_NAME], check=True)
        if sys.platform in _ICONS:
            name, pixels = _ICONS[sys.platform]
            save_icon(prepared / name, pixels)
        options = ["--noconfirm", "--log-level", "ERROR", "--distpath", str(dist), "--workpath", str(prepared / "work")]
        PyInstaller.__main__.run([*options, str(Path(__file__).with_name("svmlab.spec")), "--", scratch])
    if sys.platform != "darwin":  # whose bundle is signed by now, and must stay as it is
        (dist / "svmlab" / "_internal" / "licences").rename(dist / "svmlab" / "licences")
    if sys.platform == "linux":
        save_icon(dist / "svmlab" / "svmlab.png", 256)  # a program on Linux holds no icon
        strip_symbols(dist / "svmlab" / "_internal")
        link_duplicates(dist / "svmlab" / "_internal")


def strip_symbols(folder: Path) -> None:
    """Leave alone a wheel's .libs folder and whatever names it: auditwheel patched those, and strip breaks them."""
    for file in [*folder.rglob("*.so"), *folder.rglob("*.so.*")]:
        if not (file.is_symlink() or file.parent.suffix == ".libs" or b".libs" in file.read_bytes()):
            subprocess.run(["strip", "--strip-unneeded", file], check=True)


def link_duplicates(folder: Path) -> None:
    """Several wheels bring the same Fortran libraries."""
    for first, second in itertools.combinations(sorted(folder.glob("*.libs/*")), 2):
        if not (first.is_symlink() or second.is_symlink()) and filecmp.cmp(first, second, shallow=False):
            second.unlink()
            second.symlink_to(Path("..", first.parent.name, first.name))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
