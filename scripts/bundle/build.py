"""Build a bundle that needs no Python, for the system that this runs on, and test it. The result is in dist/."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "build" / "bundle"
DIST = ROOT / "dist"
PYTHON = WORK / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PIP_OPTIONS = ["--quiet", "--disable-pip-version-check"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lessons", action="store_true", help="have the smoke test also play every lesson")
    parser.add_argument("--no-archive", action="store_true", help="leave out the archive, which takes minutes")
    arguments = parser.parse_args()
    config = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    say("Installing into a clean environment")
    make_environment(config["dependency-groups"]["bundle"])
    say("Freezing")
    subprocess.run([PYTHON, Path(__file__).with_name("freeze.py"), DIST], check=True)
    bundle = DIST / ("SVM Lab.app" if sys.platform == "darwin" else "svmlab")
    program = bundle / {"darwin": "Contents/MacOS/svmlab", "win32": "svmlab.exe"}.get(sys.platform, "svmlab")
    say("Testing")
    options = ["-o", WORK / "smoke-test", *(["--lessons"] if arguments.lessons else [])]
    if status := subprocess.call([program, "--smoke-test", *options], env=bare()):
        return status
    say(f"{bundle} holds {sum(file.lstat().st_size for file in bundle.rglob('*')) / 1e6:.0f} MB.")
    if not arguments.no_archive:
        name = f"svmlab-{config['project']['version']}-{platform.system()}-{platform.machine()}"
        archive = pack(bundle, name.lower())
        say(f"{archive} holds {archive.stat().st_size / 1e6:.0f} MB.")
    return 0


def say(text: str) -> None:
    print(text, flush=True)


def make_environment(tools: list[str]) -> None:
    """A new one each time, since PyInstaller takes in whatever a library can optionally import."""
    subprocess.run([sys.executable, "-m", "venv", "--clear", WORK / "venv"], check=True)
    install = [PYTHON, "-m", "pip", "install", *PIP_OPTIONS, "--no-compile", "--only-binary", ":all:"]
    with tempfile.TemporaryDirectory() as scratch:
        wheel = build_wheel(PYTHON, Path(scratch))
        subprocess.run([*install, "--constraint", ROOT / "requirements.lock", wheel, *tools], check=True)


def build_wheel(python: Path, scratch: Path) -> Path:
    """Build from a copy, since a stale build/ would bring deleted modules back."""
    source = scratch / "source"
    for name in ("app", "docs", "resources"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    subprocess.run([python, "-m", "pip", "wheel", *PIP_OPTIONS, "--no-deps", "-w", scratch, source], check=True)
    return next(scratch.glob("*.whl"))


def bare() -> dict[str, str]:
    """An environment in which no Python can be found."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "VIRTUAL_ENV"))}
    return kept | {"PATH": ""}


def pack(bundle: Path, name: str) -> Path:
    """Only on Windows a zip file, which would lose the links and permissions that the others need."""
    kind = "zip" if os.name == "nt" else "xztar"
    return Path(shutil.make_archive(str(DIST / name), kind, DIST, bundle.name))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"The build stopped, since this failed: {subprocess.list2cmdline(error.cmd)}")
