"""A model's report, whose command is run."""

import json
import shlex
from html.parser import HTMLParser

import numpy as np
import pytest

import svmlab
from svmlab.cli import main
from svmlab.engine.data.read_options import ReadOptions
from svmlab.engine.data.roles import Role
from svmlab.engine.document.create import from_example, from_model
from svmlab.engine.formats.documents import load_document, save_document
from svmlab.engine.formats.importing import ImportOptions, ImportSource, import_table
from svmlab.engine.formats.report import make_report
from svmlab.engine.formats.report_command import train_command
from svmlab.engine.labs.goal_check import measure_model
from svmlab.engine.runtime.work import run_to_completion
from svmlab.engine.scene.builder import with_score
from svmlab.engine.scene.score import Score
from svmlab.engine.svm.train import train

SCRIPT = "<script>alert(1)</script>"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random, lines = np.random.default_rng(0), [f"id;-a;it's b;mass;colour;{SCRIPT}"]
    for row, (a, b, mass) in enumerate(random.normal(size=(48, 3)).tolist()):
        label, colour = "-yes $x$" if a + mass > 0.5 else "<i>no", ("red", "green", "gone")[row % 3]
        lines.append(f"{row + 1};{a:.3f};{'gone' if row == 7 else round(1000 * b)};{abs(mass):.3f};{colour};{label}")
    path = tmp_path / "my data.csv"
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def imported(path, **choices):
    options = ImportOptions(**{"reading": ReadOptions(missing=("gone",), delimiter=";"), "all_columns": True} | choices)
    return run_to_completion(import_table(ImportSource(path), options)).document


def assert_trains_the_model(words, document):
    assert words[0] == "svmlab" and main(list(words[1:])) == 0
    expected, X = train(document.sample, document.settings).model, document.sample.X
    again = svmlab.load("model.json")._model
    assert again.decision_values(X) == pytest.approx(expected.decision_values(X), abs=1e-8)
    assert np.array_equal(again.predictions(again.decision_values(X)), expected.predictions(again.decision_values(X)))


@pytest.mark.parametrize(
    ("choices", "settings"),
    [
        ({}, {"class_weight": "balanced", "threshold": -0.25}),
        ({"all_columns": False}, {"kernel": "poly", "degree": 2, "coef0": -0.5, "C": 1 / 3}),
        ({"target": "colour"}, {"multiclass": "ovr", "loss": "deviance", "kernel": "linear"}),
        ({"target": "mass", "task": "regress"}, {"scale": "minmax", "fit_intercept": False}),
        ({"roles": {3: Role.WEIGHT}}, {"nu": 0.3}),
        ({"task": "novelty"}, {"nu": 0.2}),
        ({}, {"solver": "pegasos", "random_state": 3, "max_iter": 300}),
    ],
)
def test_the_command_trains_the_same_model(table, choices, settings):
    document = imported(table, **choices).with_settings(**settings)
    command = train_command(document, table)
    assert command.words[:3] == ("svmlab", "train", table.name), command.explanation
    assert_trains_the_model(command.words, document)


def test_edited_points_have_a_command_only_once_they_are_saved(table):
    document, saved = imported(table), table.with_name("work.svmlab")
    save_document(document, saved)
    assert train_command(load_document(saved), saved).words[2] == table.name
    edited = document.removed(np.array([0]))
    assert "rows, classes" in train_command(edited, table).explanation and not train_command(edited, table).words
    assert "since 'work.svmlab' was saved" in train_command(edited, saved).explanation
    save_document(edited, saved)
    assert_trains_the_model(train_command(edited, saved).words, edited)
    table.unlink()
    assert "failed" in train_command(document, table).explanation
    assert "drawn" in train_command(from_example("moons"), None).explanation


def test_a_loaded_model_has_neither_scores_nor_a_command():
    example = from_example("moons", 30)
    report = run_to_completion(make_report(from_model(train(example.sample, example.settings).model), None))
    assert not (report.scores or report.command.words) and "cannot be cross-validated" in report.score_note


def test_the_window_writes_a_self_contained_report(user, table, capfd):
    user.window.opener.replace_document(imported(table).with_settings(C=1e-4), table, [])
    user.wait()
    user.will_name(table.with_name("report"))
    user.command("export_report")
    user.wait()
    page = Page(table.with_name("report.html"))
    assert not {"script", "i"} & {tag for tag, _ in page.elements} and SCRIPT in page.texts
    images = [attributes for tag, attributes in page.elements if tag == "img"]
    assert len(images) == 5 and all(each["src"].startswith("data:") and each["alt"] for each in images)
    assert "Warnings" in page.texts and set(user.document.source.record.notes) < set(page.texts)

    words = shlex.split(next(text for text in page.texts if text.startswith("svmlab train")))
    assert_trains_the_model(words, user.document)
    capfd.readouterr()
    assert main(["lab", "evaluation", *words[2:-2]]) == 0
    accuracy = json.loads(capfd.readouterr().out)["accuracy"]
    assert page.texts[page.texts.index("Accuracy") + 1] == f"{accuracy:.1%}"


def test_weighted_numbers_are_computed_by_weight_and_say_so():
    document = from_example("imbalanced", 200, 1.2, nu=0.15)
    document = document.reweighted(np.arange(200), 1.0 + np.arange(200) % 4)
    report = run_to_completion(make_report(document, None))
    rare = document.weights[document.labels == 1].sum()
    assert f"B: {rare:g} ({rare / 500:.1%})" in dict(report.data)["Classes, by weight"]
    assert dict(report.training)["Margin errors ≤ ν ≤ support vectors"].endswith("by weight")
    assert "weight" in report.score_note and "by weight, the model misses" in report.evaluation.findings()[0]
    held_out = report.evaluation.held_out
    score = Score(document, held_out, True)
    error = document.weights[held_out.predicted != document.labels].sum() / 500
    assert measure_model(with_score(report.scene, score, ()))["cross_validated_error"] == pytest.approx(error)
    assert "% by weight)" in score.concern.text
