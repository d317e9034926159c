"""What can be checked of the bundle without building it. scripts/bundle/build.py tests the real one."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CONTENTS = runpy.run_path(str(ROOT / "scripts/bundle/contents.py"))


def test_the_program_imports_nothing_that_the_bundle_leaves_out():
    imported = set()
    for file in (ROOT / "app").rglob("*.py"):
        source = file.read_text(encoding="utf-8")
        imported.update(re.findall(r"^ *(?:from|import) (\w[\w.]*)", source, re.M))
        for package, names in re.findall(r"^ *from (\w[\w.]*) import ([\w, ]+)", source, re.M):
            imported.update(f"{package}.{name.strip()}" for name in names.split(","))
    excluded = tuple(f"{name}." for name in CONTENTS["EXCLUDED_MODULES"])
    assert {"scipy.optimize", "cvxopt.solvers"} <= imported
    assert not [name for name in imported if f"{name}.".startswith(excluded)]


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("PySide6/Qt/lib/QtSvg.framework/Versions/A/QtSvg", True),
        ("PySide6/Qt/lib/QtNetwork.framework/Versions/A/QtNetwork", False),
        ("PySide6/Qt/plugins/platforms/libqcocoa.dylib", True),
        ("PySide6/Qt/plugins/platforms/libqvnc.so", False),
        ("PySide6/plugins/platforms/qoffscreen.dll", True),
        ("PySide6/Qt6Widgets.dll", True),
        ("PySide6/Qt6Quick.dll", False),
        ("svmlab/resources/lessons/tour.svmlesson", True),
    ],
)
def test_it_keeps_the_parts_of_qt_that_each_system_needs(name, wanted):
    assert CONTENTS["is_wanted"](name, f"/site-packages/{name}") == wanted
