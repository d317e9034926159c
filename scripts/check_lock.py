"""Check that the lock can be installed from wheels alone, on each supported system and Python. It needs uv.

python scripts/check_lock.py
"""

import os
import re
import subprocess
import sys
import tomllib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parent.parent
PYTHONS = ("3.11", "3.12", "3.13", "3.14")


@dataclass(frozen=True)
class System:
    name: str
    target: str  # as uv calls it
    sys_platform: str
    machine: str
    macos: int = 0
    pythons: tuple[str, ...] = PYTHONS  # those for which numba has wheels
    locked: bool = True  # otherwise the locked Qt is too new for it, and the start script takes other versions

    def markers(self, python: str) -> dict[str, str]:
        """uv does not know the kernel's version on another system, so the markers are evaluated here."""
        return {
            "sys_platform": self.sys_platform,
            "platform_system": {"win32": "Windows"}.get(self.sys_platform, self.sys_platform.title()),
            "os_name": "nt" if self.sys_platform == "win32" else "posix",
            "platform_machine": self.machine,
            "platform_version": f"Darwin Kernel Version {self.macos + 9}.6.0: root:xnu" if self.macos else "",
            "python_version": python,
            "python_full_version": f"{python}.0",
        }


SYSTEMS = (
    System("Linux, x86-64", "x86_64-manylinux_2_34", "linux", "x86_64"),
    System("Linux, Arm", "aarch64-manylinux_2_39", "linux", "aarch64"),
    System("Windows, x86-64", "x86_64-pc-windows-msvc", "win32", "AMD64"),
    System("Windows, Arm", "aarch64-pc-windows-msvc", "win32", "ARM64", pythons=PYTHONS[1:]),
    *(
        System(f"macOS {version}, {name}", f"{target}-apple-darwin", "darwin", machine, version, pythons, version > 13)
        for name, target, machine, pythons in (
            ("Apple silicon", "aarch64", "arm64", PYTHONS),
            ("Intel", "x86_64", "x86_64", PYTHONS[:3]),
        )
        for version in (15, 14, 13)
    ),
)


def applying(texts: Iterable[str], markers: dict[str, str]) -> list[str]:
    """The requirements that hold on a system, without their markers."""
    requirements = map(Requirement, texts)
    return [f"{each.name}{each.specifier}" for each in requirements if not each.marker or each.marker.evaluate(markers)]


def resolve(system: System, python: str) -> tuple[bool, str]:
    """Return whether it resolves, and a remark or uv's error."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lock = (ROOT / "requirements.lock").read_text(encoding="utf-8").splitlines() if system.locked else []
    pins = applying(lock, system.markers(python))
    with TemporaryDirectory() as folder:
        Path(folder, "wanted.txt").write_text("\n".join(applying(project["dependencies"], system.markers(python))))
        Path(folder, "pins.txt").write_text("\n".join(pins))
        command = ["uv", "pip", "compile", "wanted.txt", "--constraint", "pins.txt", "--only-binary", ":all:"]
        command += ["--python-platform", system.target, "--python-version", python, "--python", sys.executable]
        environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": f"{system.macos}.0"}
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    if done.returncode:
        return False, done.stderr
    chosen = re.findall(r"^\S+==\S+", done.stdout, re.MULTILINE)
    if system.locked and (unpinned := sorted(set(chosen) - set(pins))):
        return False, f"The lock lacks {', '.join(unpinned)}."
    return True, "yes" if any(pin.startswith("cvxopt==") for pin in chosen) else "without QP"


def main() -> int:
    print(f"| System | {' | '.join(PYTHONS)} |\n|{'---|' * (1 + len(PYTHONS))}")
    errors = []
    with ThreadPoolExecutor(len(PYTHONS)) as pool:
        for system in SYSTEMS:
            jobs = {python: pool.submit(resolve, system, python) for python in system.pythons}
            cells = dict.fromkeys(PYTHONS, "no numba")
            for python, job in jobs.items():
                resolved, text = job.result()
                cells[python] = text if resolved else "FAILS"
                errors += [] if resolved else [f"\n{system.name}, Python {python}:\n{text}"]
            print(f"| {system.name}{'' if system.locked else ', outside the lock'} | {' | '.join(cells.values())} |")
    print(*errors, sep="\n", file=sys.stderr)
    return int(bool(errors))


if __name__ == "__main__":
    sys.exit(main())
