"""Every public name has a numpydoc docstring that lists its parameters, and an example that runs."""

import doctest
import inspect
import re

import pytest

import svmlab

PUBLIC = {name: getattr(svmlab, name) for name in svmlab.__all__}
ESTIMATORS = (svmlab.SVC, svmlab.NuSVC, svmlab.SVR, svmlab.NuSVR, svmlab.OneClassSVM)
MEMBERS = {
    f"{kind.__name__}.{name}": member
    for kind in (svmlab.SVC, svmlab.SVR, svmlab.OneClassSVM)
    for name, member in inspect.getmembers(kind)
    if not name.startswith("_")
}
CALLABLES = PUBLIC | {name: member for name, member in MEMBERS.items() if callable(member)}
CALLABLES["SVC.predict_proba"] = svmlab.SVC.predict_proba
CALLABLES["SVC.predict_log_proba"] = svmlab.SVC.predict_log_proba
CALLABLES["ui.open_window"] = svmlab.ui.open_window


def section(member, title):
    return re.search(rf"(?ms)^{title}\n-+\n(.*?)(?=\n\n\w+\n-+\n|\Z)", inspect.getdoc(member))[1]


def documented(member, title):
    """The names in a section, each with the text after its colon."""
    entries = [line.partition(" : ") for line in section(member, title).splitlines() if line[:1].strip()]
    return {name.lstrip("*"): kind for names, _, kind in entries for name in names.split(", ")}


@pytest.mark.parametrize("name", CALLABLES)
def test_the_parameters_are_those_of_the_signature(name):
    member = CALLABLES[name]
    function = member.fget(svmlab.SVC(probability=True)) if isinstance(member, property) else member
    assert list(documented(member, "Parameters")) == [
        parameter for parameter in inspect.signature(function).parameters if parameter != "self"
    ]
    assert ">>> " in section(member, "Examples")


@pytest.mark.parametrize("name", sorted(CALLABLES.keys() - {"ui.open_window"}))
def test_the_example_prints_what_it_says(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(CALLABLES[name]), {}, name, None, 0)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_an_estimator_states_its_true_defaults_and_all_its_attributes(kind):
    for name, text in documented(kind, "Parameters").items():
        assert text.endswith(f"default={getattr(kind(), name)!r}".replace("'", '"'))
    attributes = {name: member for name, member in inspect.getmembers(kind) if re.fullmatch(r"[a-z]\w*_", name)}
    assert documented(kind, "Attributes").keys() == attributes.keys()
    assert all(member.__doc__ for member in attributes.values())
