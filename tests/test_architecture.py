"""Rules of the layout that import-linter has no contract for."""

import ast
import dataclasses
import graphlib
from pathlib import Path

import grimp

import svmlab
from svmlab.engine.kernels import KERNELS
from svmlab.engine.labs import LABS, LabResult
from svmlab.engine.losses import LOSSES
from svmlab.engine.solvers import SOLVERS

ROOT = Path(svmlab.__file__).parent
TREES = {path.relative_to(ROOT): ast.parse(path.read_text(encoding="utf-8")) for path in ROOT.rglob("*.py")}


def nodes(kind):
    return [
        (f"{path}:{node.lineno}", node)
        for path, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, kind)
    ]


def descendants(base):
    return [each for child in base.__subclasses__() for each in (child, *descendants(child))]


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("svmlab", cache_dir=None)  # it counts imports under TYPE_CHECKING and in functions too
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(TREES)


def test_nothing_compares_with_the_name_of_a_kernel_a_loss_a_solver_or_a_task():
    names = {*KERNELS, *LOSSES, *SOLVERS, "classify", "regress"}
    places = [
        place
        for place, comparison in nodes(ast.Compare)
        if any(isinstance(node, ast.Constant) and node.value in names for node in ast.walk(comparison))
    ]
    assert places == []


def test_the_results_of_labs_take_keywords_only():
    assert len(LABS) <= len(results := descendants(LabResult))
    assert [kind for kind in results if not all(field.kw_only for field in dataclasses.fields(kind))] == []


def test_no_class_is_called_with_a_long_row_of_positional_arguments():
    calls = [(place, call) for place, call in nodes(ast.Call) if len(call.args) >= 8]
    assert [place for place, call in calls if ast.unparse(call.func).split(".")[-1].lstrip("_")[0].isupper()] == []


def test_no_two_public_classes_share_a_name():
    classes = [node.name for tree in TREES.values() for node in tree.body if isinstance(node, ast.ClassDef)]
    assert sorted({name for name in classes if classes.count(name) > 1 and not name.startswith("_")}) == []
