"""Run SVM Lab from a clone. It needs only Python, and sets up the environment in .venv where that is needed.

python3 scripts/start.py [ARGS]         svmlab ARGS: without any, the window
python3 scripts/start.py test [ARGS]    pytest ARGS
python3 scripts/start.py lint           ruff, mypy and import-linter
"""

from __future__ import annotations

import ctypes
import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LOCK = ROOT / "requirements.lock"
STAMPS = VENV / "svmlab-installed.json"

# Building one of these from source takes long and mostly fails, so a version without a wheel is no candidate.
WHEELS_ONLY = "contourpy,cvxopt,llvmlite,numba,numpy,onnx,pandas,python-calamine,scikit-learn,scipy"
NEEDS_COMPILER = "libsvm-official"
WITHOUT_QT = ("train", "predict", "lint", "--help", "-h", "--version")

# What Qt's libraries and its X11 plug-in link to, and the Debian package of each.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
FONT_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts")


def main(words: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"SVM Lab needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    command = words[0] if words else ""
    if sys.platform == "linux" and command not in WITHOUT_QT and (missing := missing_for_qt()):
        install_system_packages(missing, "Qt")
    make_environment()
    install("app")
    if command == "lint":
        install("lint")
        return lint()
    if command == "test":
        install("test")
        if not Path.cwd().is_relative_to(ROOT):
            os.chdir(ROOT)
        return hand_over("-m", "pytest", "-n", str(min(2, os.cpu_count() or 1)), "--dist", "worksteal", *words[1:])
    return hand_over("-P", "-m", "svmlab", *words)


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def succeeds(*command: str | Path, quietly: bool = False) -> bool:
    """Its output goes to standard error, which keeps standard output for svmlab's own."""
    output = subprocess.DEVNULL if quietly else sys.stderr
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output).returncode == 0
    except OSError:
        return False


def hand_over(*arguments: str) -> int:
    if os.name != "nt":  # there, exec would give the prompt back at once
        os.execv(PYTHON, [str(PYTHON), *arguments])
    return subprocess.call([PYTHON, *arguments])


def lint() -> int:
    checks = [
        ["-m", "ruff", "check", "."],
        ["-m", "ruff", "format", "--check", "."],
        ["-m", "mypy", "--strict", "app"],
        ["-c", "from importlinter.cli import lint_imports_command; lint_imports_command()"],
    ]
    failures = sum(subprocess.call([PYTHON, *check], cwd=ROOT) != 0 for check in checks)
    return int(failures > 0)


def missing_for_qt() -> list[str]:
    missing = []
    for library, package in QT_LIBRARIES.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    folders = [Path(folder).expanduser() for folder in FONT_FOLDERS]
    if not any(any(folder.rglob("*.[ot]t[fc]")) for folder in folders):
        missing.append("fonts-dejavu-core")
    return missing


def install_system_packages(packages: list[str], user: str) -> None:
    """Ask first, unless this is root. A refusal or a failure stops nothing: it may work without them."""
    names = " ".join(packages)
    if not shutil.which("apt-get"):
        say(f"{user} may need your system's equivalents of these Debian packages: {names}")
        return
    prefix = [] if os.geteuid() == 0 else ["sudo"]
    say(f"{user} needs these system packages: {names}")
    if not prefix or (shutil.which("sudo") and agreed("Install them with sudo apt-get?")):
        apt = [*prefix, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q", "-o", "DPkg::Lock::Timeout=120"]
        succeeds(*apt, "update")
        if succeeds(*apt, "install", "-y", "--no-install-recommends", *packages):
            return
    say(f"Going on without them. To install them: sudo apt-get install {names}")


def agreed(question: str) -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def make_environment() -> None:
    if succeeds(PYTHON, "-c", "import sys; sys.exit(sys.version_info < (3, 11))", quietly=True):
        return
    say(f"Making the environment in {VENV}")
    # An environment whose Python has gone is made anew. A folder that is no environment is never emptied.
    clear = ["--clear"] if (VENV / "pyvenv.cfg").exists() else []
    if not succeeds(sys.executable, "-m", "venv", "--without-pip", *clear, VENV):
        sys.exit(f"Could not make {VENV}. Check that the folder can be written to.")


def provide_pip() -> None:
    """Debian ships Python without ensurepip. The system's pip, where there is one, can stand in for it."""
    if succeeds(PYTHON, "-m", "pip", "--version", quietly=True) or succeeds(PYTHON, "-m", "ensurepip", quietly=True):
        return
    outer = [sys.executable, "-m", "pip", "--python", PYTHON]
    if succeeds(*outer, "install", "--disable-pip-version-check", "pip", quietly=True):
        return
    package = f"python{sys.version_info.major}.{sys.version_info.minor}-venv"
    if sys.platform == "linux":
        install_system_packages([package], "Python")
    if not succeeds(PYTHON, "-m", "ensurepip", quietly=True):
        sys.exit(f"This Python has neither pip nor ensurepip. Install one (on Debian, {package}), and run this again.")


def install(group: str) -> None:
    """Install the project ("app") or a dependency group at the locked versions, unless that is already done."""
    import tomllib

    config = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    wanted = ["--editable", str(ROOT)] if group == "app" else config["dependency-groups"][group]
    inputs = [wanted, config["project"], config["tool"]["setuptools"], LOCK.read_text(encoding="utf-8")]
    stamp = hashlib.sha256(json.dumps(inputs).encode()).hexdigest()
    try:
        stamps = json.loads(STAMPS.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        stamps = {}
    if stamps.get(group) == stamp:
        return

    say(f"Installing the {group} dependencies. This is done once, and again when they change.")
    provide_pip()
    # Most modules of these libraries are never imported, and Python compiles the others on first use.
    pip = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "--no-compile", "--only-binary", WHEELS_ONLY]
    optional = [requirement for requirement in wanted if requirement.startswith(NEEDS_COMPILER)]
    if not pip_install(pip, [requirement for requirement in wanted if requirement not in optional]):
        sys.exit("The installation failed. See pip's message above, and check the network.")
    if optional and not pip_install(pip, optional):
        if os.environ.get("CI"):
            sys.exit(f"{NEEDS_COMPILER} could not be built. It needs a C++ compiler and Python's headers.")
        say(f"{NEEDS_COMPILER} needs a C++ compiler and Python's headers. The tests that use it will be skipped.")
    STAMPS.write_text(json.dumps(stamps | {group: stamp}), encoding="utf-8")


def pip_install(pip: list[str | Path], requirements: list[str]) -> bool:
    if succeeds(*pip, "--constraint", LOCK, *requirements):
        return True
    if os.environ.get("CI"):
        return False
    say("The locked versions could not be installed for this Python and system. Trying others.")
    return succeeds(*pip, *requirements)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
