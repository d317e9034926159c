"""Gathers the licences that a bundle must carry, and SVM Lab's own source."""

import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from collections.abc import Iterable
from importlib import metadata, resources
from pathlib import Path

import ziafont
from packaging.requirements import Requirement

HERE = Path(__file__).parent
_NOTICE = re.compile(r"LICEN[CS]E|COPYING|NOTICE|\.cdx\.json$", re.IGNORECASE)  # the last lists a wheel's libraries


def write(folder: Path, system_libraries: Iterable[str]) -> list[Path]:
    """Fill `folder`, and return its files."""
    shutil.copytree(HERE / "licences", folder)
    packages = sorted(_dependencies("svmlab") | {"pyinstaller"}, key=str.lower)
    for name in packages:
        _copy_notices(metadata.distribution(name), folder / name)
    with (folder / "README.txt").open("a", encoding="utf-8") as readme:
        readme.writelines(f"  {name} {metadata.version(name)}\n" for name in packages)
        readme.write(f"  Python {sys.version.split()[0]}\n")
    python = [Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)]
    shutil.copy(next(file for home in python for file in home.glob("LICENSE*.txt")), folder / "Python.txt")
    (folder / "data.txt").write_bytes((resources.files("svmlab.resources") / "CREDITS.md").read_bytes())
    (folder / "fonts.txt").write_text(_font_notices(), encoding="utf-8")
    for library in system_libraries:
        _copy_system_notice(Path(library), folder / "system")
    _pack_source(folder / "svmlab-source.zip")
    return [file for file in folder.rglob("*") if file.is_file()]


def _dependencies(package: str) -> set[str]:
    requirements = map(Requirement, metadata.requires(package) or ())
    names = [each.name for each in requirements if each.marker is None or each.marker.evaluate({"extra": ""})]
    return {found for name in names for found in (metadata.metadata(name)["Name"], *_dependencies(name))}


def _copy_notices(package: metadata.Distribution, folder: Path) -> None:
    folder.mkdir()
    for file in package.files or ():
        if _NOTICE.search(file.name) and file.suffix not in (".py", ".pyc") and Path(file.locate()).is_file():
            shutil.copy(file.locate(), folder / "-".join(part for part in file.parts[1:] if part != "licenses"))
    fields = "Name", "Version", "Author", "Author-email", "License-Expression", "License", "Home-page", "Project-URL"
    lines = [f"{field}: {value}\n" for field in fields for value in package.metadata.get_all(field) or ()]
    (folder / "about.txt").write_text("".join(lines), encoding="utf-8")


def _font_notices() -> str:
    """A font holds its own notice."""
    files = [file for package in ("ziamath", "ziafont") for file in Path(str(resources.files(package))).rglob("*.ttf")]
    names = [ziafont.Font(file).info.names for file in files]
    return "\n\n".join(f"{font.family}\n\n{font.copyright}\n{font.license}\n" for font in names)


def _copy_system_notice(library: Path, folder: Path) -> None:
    """Debian and Ubuntu keep it in a known place. On another Linux, the builder is told to add it."""
    owner = ""
    if shutil.which("dpkg-query"):
        found = subprocess.run(["dpkg-query", "--search", f"*/{library.name}"], capture_output=True, text=True)
        owner = found.stdout.partition(":")[0]
    if owner and (notice := Path("/usr/share/doc", owner, "copyright")).is_file():
        folder.mkdir(exist_ok=True)
        shutil.copy(notice, folder / f"{owner}.txt")
    else:
        print(f"Before you pass the bundle on, add the licence of {library} to its licences.", file=sys.stderr)


def _pack_source(path: Path) -> None:
    """With the manual and the resources, which the bundle holds as plain files, this is all that it is built from."""
    root = HERE.parents[1]
    files = [*root.glob("app/**/*.py"), *root.glob("scripts/bundle/**/*"), root / "pyproject.toml"]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in [*files, root / "requirements.lock", root / "README.md", *root.glob("LICEN[CS]E*")]:
            if file.is_file() and file.suffix != ".pyc":
                archive.write(file, file.relative_to(root))
