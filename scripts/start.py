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
import platform
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LOCK = ROOT / "requirements.lock"
STAMPS = VENV / "svmlab-installed.json"
LOG = VENV / "svmlab-install.log"
PURPOSES = {"app": "the libraries", "test": "the tools for the tests", "lint": "the linters"}
# pip says this before its last attempt to connect.
UNREACHABLE = re.compile(r"Retrying \(Retry\(total=0|Could not fetch URL")

# Building one of these from source takes long and mostly fails, so a version without a wheel is no candidate.
WHEELS_ONLY = "contourpy,cvxopt,llvmlite,numba,numpy,onnx,pandas,pillow,python-calamine,scikit-learn,scipy"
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

    say(f"Installing {PURPOSES[group]}. This is done once, and again when they change.")
    began = time.monotonic()
    LOG.write_text("", encoding="utf-8")
    optional = [requirement for requirement in wanted if requirement.startswith(NEEDS_COMPILER)]
    if failure := install_packages([requirement for requirement in wanted if requirement not in optional]):
        sys.exit(report_of(failure))
    if optional and (failure := install_packages(optional)):
        if os.environ.get("CI"):
            sys.exit(report_of(failure))
        say(f"{NEEDS_COMPILER} needs a C++ compiler and Python's headers. The tests that use it will be skipped.")
    STAMPS.write_text(json.dumps(stamps | {group: stamp}), encoding="utf-8")
    say(f"Installed in {time.monotonic() - began:.0f} s.")


def install_packages(requirements: list[str]) -> str:
    """Try the locked versions and then any, each with uv where there is one and then with pip.

    Return nothing on success, and otherwise the output of pip's last attempt.
    """
    uv, locked = shutil.which("uv"), ["--constraint", LOCK.name]
    for constraints in [locked] if os.environ.get("CI") else [locked, []]:
        if not constraints:
            say("The locked versions could not be installed for this Python and system. Trying others.")
        arguments = ["--only-binary", WHEELS_ONLY, *constraints, *requirements]
        # The environment gets pip either way, since its user will expect to find it there.
        if uv and not run_installer([uv, "pip", "install", "--python", PYTHON, *arguments, "pip"], settings_for_uv()):
            return ""
        provide_pip()
        # Most modules of these libraries are never imported, and Python compiles the others on first use.
        pip = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "--no-compile", "--no-input"]
        failure = run_installer([*pip, *arguments], {})
        if not failure or UNREACHABLE.search(failure):
            break
    return failure


def settings_for_uv() -> dict[str, str]:
    """uv does not read pip's configuration, which may name an institution's own index and its certificate."""
    listed = subprocess.run([sys.executable, "-m", "pip", "config", "list"], capture_output=True, errors="replace")
    found = dict(re.findall(r"^(?:global|install|:env:)\.([\w-]+)='(.*)'$", listed.stdout, re.MULTILINE))
    names = {"index-url": "UV_INDEX_URL", "cert": "SSL_CERT_FILE"}
    return {variable: found[name] for name, variable in names.items() if name in found}


def run_installer(command: list[str | Path], defaults: dict[str, str]) -> str:
    """Show its progress on one line of a terminal, and log the rest. Return its output only if it fails."""
    environment = defaults | dict(os.environ) | {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}
    output, began = "", time.monotonic()
    with LOG.open("ab") as log, LOG.open(encoding="utf-8", errors="replace") as written:
        written.read()
        try:
            # The lock is named from its own folder, since uv would split its path at a space.
            process = subprocess.Popen(
                command, cwd=LOCK.parent, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        except OSError as error:
            return str(error)
        while process.poll() is None:
            output += written.read()
            show_progress(f"  {time.monotonic() - began:3.0f} s  {activity_in(output)}")
            time.sleep(0.2)
        output += written.read()
    show_progress("")
    return "" if process.returncode == 0 else output or f"It ended with status {process.returncode}."


def activity_in(output: str) -> str:
    """What pip or uv is doing, by its last line that says."""
    steps = re.findall(
        r"^ *(Collecting|Downloading|Building wheel for|Building|Installing) (\S+)", output, re.MULTILINE
    )
    verb, name = steps[-1] if steps else ("", "")
    if verb == "Installing" and name == "collected":
        return "Unpacking"
    name = re.split(r"-\d|[^\w.-]", name.rsplit("/")[-1])[0]
    if verb in ("Collecting", "Downloading"):
        return f"Fetching {name}"
    return f"Building {name}" if verb.startswith("Building") and name not in ("wheels", "editable") else "Preparing"


def show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{text[:60]:60}\r", end="", file=sys.stderr, flush=True)


def report_of(failure: str) -> str:
    """The end of pip's output, and then its cause in one sentence."""
    system = f"Python {platform.python_version()} on {platform.system()} ({platform.machine()})"
    missing = re.findall(r"No matching distribution found for ([\w.-]+)", failure)
    missing += re.findall(r"The user requested \(constraint\) ([\w.-]+)", failure)
    missing += re.findall(r"Package '([\w.-]+)' requires a different Python", failure)
    unbuilt = re.findall(r"Failed building wheel for ([\w.-]+)", failure)
    if "subprocess-exited-with-error" in failure:
        unbuilt += re.findall(r"^Collecting ([\w.-]+)", failure, re.MULTILINE)[-1:]
    if "No space left on device" in failure:
        cause = "the disk is full."
    elif UNREACHABLE.search(failure):
        cause = "the package index could not be reached. Check the network, and any proxy."
    elif missing:
        cause = f"{missing[0]} has no suitable version for {system}. Another version of Python may have one."
    elif unbuilt:
        cause = f"{unbuilt[0]} has no ready-made build for {system}, and building it failed. It may need a compiler."
    else:
        cause = "pip's last lines, above, say why."
    end = "\n".join(f"  {line}"[:200] for line in failure.strip().splitlines()[-(60 if os.environ.get("CI") else 8) :])
    return f"{end}\nThe installation failed: {cause}\nThe whole log is {LOG}"


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
