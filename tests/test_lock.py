import re
import tomllib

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
