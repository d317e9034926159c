"""Run the smoke test on Windows' Python, under Wine. It needs Linux with wine, xvfb-run, micromamba and pip.

python3 scripts/check_wine.py             set up build/wine where that is needed, and test the commands and the window
python3 scripts/check_wine.py --bundle    build the Windows bundle there, and test that instead
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from bundle.build import build_wheel

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "build" / "wine"
PYTHON = FOLDER / "python"
PACKAGES = PYTHON / "Lib" / "site-packages"
PREFIX = FOLDER / "prefix"
VERSION = "3.11"

QT = "PySide6-Essentials==6.7.3"  # later ones need icuuc.dll, which Wine 8 lacks
WINDOWS_ONLY = ["colorama", "pefile", "pywin32-ctypes"]  # pip reads markers for this system, whatever the target
# calamine needs bcryptprimitives.dll, which Wine 8 lacks too.
SKIPPED = ["--skip", "workbook"]
PIP = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile", "--upgrade"]
PIP += ["--target", PACKAGES, "--platform", "win_amd64", "--python-version", VERSION, "--only-binary", ":all:"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bundle", action="store_true", help="build and test the Windows bundle")
    parser.add_argument("--inside-xvfb", action="store_true", help=argparse.SUPPRESS)
    arguments, for_smoke_test = parser.parse_known_args()
    if missing := [name for name in ("wine", "xvfb-run", "micromamba") if not shutil.which(name)]:
        sys.exit(f"Install {' and '.join(missing)} first. On Debian, the packages are wine, wine64 and xvfb.")
    if not arguments.inside_xvfb:
        screen = ["--auto-servernum", "--server-args", "-screen 0 1600x1000x24"]
        return subprocess.call(["xvfb-run", *screen, sys.executable, __file__, "--inside-xvfb", *sys.argv[1:]])

    FOLDER.mkdir(parents=True, exist_ok=True)
    for step in (install_python, install_libraries, make_prefix):
        if not (done := FOLDER / f"{step.__name__}.done").exists():
            print(step.__doc__, flush=True)
            step()
            done.touch()
    install_project()
    options = ["-o", windows_path(FOLDER / "smoke-test"), "--registry", *SKIPPED, *for_smoke_test]
    scripts, python = ROOT / "scripts" / "bundle", PYTHON / "python.exe"
    try:
        if not arguments.bundle:
            return wine(python, windows_path(scripts / "smoke_test.py"), *options)
        if status := wine(python, windows_path(scripts / "freeze.py"), windows_path(FOLDER / "dist")):
            return status
        return wine(FOLDER / "dist" / "svmlab" / "svmlab.exe", "--smoke-test", *options, with_python=False)
    finally:
        subprocess.call(["wineserver", "--wait"], env=os.environ | {"WINEPREFIX": str(PREFIX)})


def install_python() -> None:
    """Installing Python for Windows."""
    shutil.rmtree(PYTHON, ignore_errors=True)
    create = ["micromamba", "create", "--yes", "--quiet", "--prefix", PYTHON, "--platform", "win-64"]
    subprocess.run([*create, "--channel", "conda-forge", f"python={VERSION}"], check=True)
    shutil.rmtree(PYTHON / "lib", ignore_errors=True)  # Wine could take it for Lib


def install_libraries() -> None:
    """Installing the libraries for Windows."""
    config = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    wanted = [*config["project"]["dependencies"], *config["dependency-groups"]["bundle"], QT, *WINDOWS_ONLY]
    locked = (ROOT / "requirements.lock").read_text(encoding="utf-8").splitlines()
    constraints = FOLDER / "constraints.txt"
    constraints.write_text("\n".join(line for line in locked if not line.startswith(("pyside6", "shiboken6"))))
    subprocess.run([*PIP, "--constraint", constraints, *wanted], check=True)


def make_prefix() -> None:
    """Setting up Wine."""
    if wine("wineboot", "--init") or wine("winecfg", "-v", "win10"):
        sys.exit("Wine could not be set up.")
    shutil.copy(PYTHON / "ucrtbase.dll", PREFIX / "drive_c" / "windows" / "system32")  # Wine's lacks what numpy needs
    # Windows keeps its fonts here, and Qt's offscreen platform looks nowhere else. Wine leaves the folder empty.
    for font in Path("/usr/share/fonts").rglob("DejaVuSans*.ttf"):
        shutil.copy(font, PREFIX / "drive_c" / "windows" / "Fonts")


def install_project() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([*PIP, "--no-deps", build_wheel(Path(sys.executable), Path(scratch))], check=True)


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def wine(*command: str | Path, with_python: bool = True) -> int:
    search_path = [PYTHON, PYTHON / "Library" / "bin"] if with_python else []
    variables = {
        "WINEPREFIX": str(PREFIX),
        "WINEPATH": ";".join(map(windows_path, search_path)),
        "WINEDEBUG": "-all",
        # No Mono or Gecko to download, no entries in this menu, no dialog after a crash, and Microsoft's own C runtime.
        "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe,winedbg.exe=d;ucrtbase=n,b",
    }
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("QT_", "PYTHON"))}
    environment |= variables
    # Python under Wine cannot use a file of Linux as a standard stream, but it can use a pipe.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(["wine", *command], env=environment, text=True, errors="replace", **pipes) as process:
        for line in process.stdout:
            print(line, end="", flush=True)
    return process.returncode


if __name__ == "__main__":
    sys.exit(main())
