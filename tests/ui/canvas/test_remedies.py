"""A remedy is offered for the kind of an error, whatever words its message holds."""

from dataclasses import replace

import pytest

import svmlab
from svmlab.engine.document.create import from_points


def test_a_single_class_named_marginal_is_not_offered_slack(user):
    document = from_points([[0, 0], [1, 1]], [0, 0], hard_margin=True)
    user.show(replace(document, classes=("marginal", *document.classes[1:])))
    assert "marginal" in user.banner and user.window.model is None
    assert [title for title, _ in user.canvas.banner.message.buttons] == ["Detect novelty"]


def test_points_that_are_not_separable_are_offered_slack(user):
    user.show(from_points([[0, 0], [1, 0], [2, 0]], [0, 1, 0], kernel="linear", hard_margin=True))
    button = user.canvas.banner.button
    assert user.window.model is None and button.text() == "Use a soft margin"
    user.press(button)
    assert not user.document.settings.hard_margin and user.window.model is not None


def test_a_missing_file_named_decimal_is_an_error(qapp, tmp_path):
    with pytest.raises(svmlab.SvmLabError, match=r"decimal\.csv"):
        svmlab.ui.open_window(tmp_path / "decimal.csv")
