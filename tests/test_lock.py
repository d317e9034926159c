import re
import runpy
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from support import TESTS


def test_the_lock_pins_every_dependency_within_its_bounds_and_names_no_host():
    lines = (TESTS.parent / "requirements.lock").read_text().splitlines()
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/]+)?", line) for line in lines)
    config = tomllib.loads((TESTS.parent / "pyproject.toml").read_text(encoding="utf-8"))
    groups = [config["project"]["dependencies"], *config["dependency-groups"].values()]
    pins = {pin.name: str(pin.specifier).removeprefix("==") for pin in applying(lines)}
    for wanted in applying(text for group in groups for text in group if isinstance(text, str)):
        version = pins.get(canonicalize_name(wanted.name))
        assert version and version in wanted.specifier, f"Renew the lock for {wanted}: see docs/development.md."


def applying(texts):
    return [each for each in map(Requirement, texts) if each.marker is None or each.marker.evaluate()]


@pytest.mark.parametrize(
    ("system", "versions"),
    [
        ("Linux, x86-64", ["1.3.3"] * 4),
        ("Windows, x86-64", ["1.3.3"] * 4),
        ("Windows, Arm", [None] * 3),
        ("macOS 15, Apple silicon", ["1.3.3"] * 4),
        ("macOS 14, Apple silicon", ["1.3.2", "1.3.2", None, None]),
        ("macOS 14, Intel", ["1.3.2"] * 3),
        ("macOS 13, Intel", ["1.3.2", "1.3.2", None]),
    ],
)
def test_cvxopt_is_asked_for_where_it_has_a_wheel_and_in_the_newest_version_that_has(system, versions):
    """By the names of its published wheels. scripts/check_lock.py asks the index, about every package."""
    check = runpy.run_path(str(TESTS.parent / "scripts" / "check_lock.py"))
    (system,) = (each for each in check["SYSTEMS"] if each.name == system)
    project = tomllib.loads((TESTS.parent / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for python, version in zip(system.pythons, versions, strict=True):
        wanted = map(Requirement, check["applying"](project["dependencies"], system.markers(python)))
        newest = [max(each.specifier.filter(["1.3.2", "1.3.3"])) for each in wanted if each.name == "cvxopt"]
        assert newest == ([version] if version else [])
