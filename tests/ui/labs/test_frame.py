from xml.etree import ElementTree

import pytest
from driver import LEFT
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtTest import QTest

from svmlab.engine.document.saved_view import SavedView
from svmlab.engine.formats.documents import load_document_and_view, save_document
from svmlab.engine.runtime.work import run_to_completion
from svmlab.ui.export.figure import FigureSubject, run_on_this_thread, save_figure
from svmlab.ui.view_state import StepFocus


def area(widget):
    return QRect(widget.mapToGlobal(QPoint()), widget.size())


def visible_plots(user):
    return [key for key, plot in user.frame.view.page_area.plots.items() if plot.isVisible()]


def figure_text(user, path, **shown):
    labs = user.window.labs
    subject = FigureSubject(user.document, lab=labs.lab, options=labs.options, result=labs.result, **shown)
    run_to_completion(run_on_this_thread(save_figure(subject, path, (1100, 600))))
    return " ".join(each.strip() for each in ElementTree.parse(path).getroot().itertext())


def test_plots_are_chosen_enlarged_and_thinned_and_a_figure_follows(user, tmp_path):
    user.window.resize(1280, 720)
    user.open_lab("path")
    frame, view = user.frame, user.frame.view
    assert visible_plots(user) == ["errors"] and view.errors.height() > frame.height() / 2
    assert frame.formula.latex == frame.lab.formula and not frame.form.shown

    def curves():
        return len(view.errors.drawing.range_points)

    drawn, entry = curves(), view.errors.mapFromScene(view.errors.legend.entry_centre("training"))
    QTest.mouseClick(view.errors.viewport(), LEFT, pos=entry)
    user.wait()
    assert user.store.view_state.hidden_curves == view.errors.legend.hidden_keys == {"training"} and curves() < drawn
    QTest.mouseClick(view.errors.viewport(), LEFT, pos=entry)
    user.wait()
    assert curves() == drawn

    user.press(frame.tabs.buttons["all"])
    assert visible_plots(user) == ["errors", "coefficients", "objective", "support"]
    small = area(view.objective)
    user.press(view.objective.corner_button)
    assert user.store.view_state.shown_plot == "all:objective" and visible_plots(user) == ["objective"]
    assert view.objective.height() > 0.8 * frame.height()
    text = figure_text(user, tmp_path / "a.svg", view_state=user.store.view_state)
    assert "Objective" in text and "Error rate" not in text
    assert {"Objective", "Errors"} <= set(figure_text(user, tmp_path / "b.svg").split())
    user.press(view.objective.corner_button)
    assert len(visible_plots(user)) == 4 and area(view.objective).topLeft().x() == small.topLeft().x()

    user.press(frame.tabs.buttons["balls"])
    assert visible_plots(user) == ["balls"] and frame.form.shown == ["radius"] and not frame.playback.isVisible()
    assert frame.formula.latex != frame.lab.formula
    user.store.set_view_state(shown_plot="of-a-later-release:plot")
    assert visible_plots(user) == ["balls"]


def test_lambda_is_typed_and_a_hidden_solution_stays_hidden(user):
    user.open_lab("ill-posed")
    frame, playback = user.frame, user.frame.playback

    def type_lambda(text):
        playback.control.field.selectAll()
        QTest.keyClicks(playback.control.field, text)
        QTest.keyClick(playback.control.field, Qt.Key.Key_Return)
        user.wait()

    type_lambda("0.0123")
    assert user.result.lam == pytest.approx(0.0123, rel=1e-12) and playback.control.field.text() == "0.0123"
    type_lambda("-1")
    assert "λ must be" in playback.problem.text() and user.result.lam == pytest.approx(0.0123)
    assert not frame.form.shown
    user.press(frame.more_options)
    assert frame.form.shown == ["resamples"]

    user.store.set_view_state(solution_hidden=True)
    user.wait()
    assert not (visible_plots(user) or frame.readout.readings or frame.conclusion.text())
    assert not (user.canvas.underlay.range_points or user.canvas.lab_legend_entries)
    user.press(frame.remedy)
    assert visible_plots(user) == ["weights"] and user.canvas.underlay.range_points

    user.open_lab("margin", reveal=True)
    user.store.set_view_state(solution_hidden=True, shown_plot="directions")
    user.wait()
    assert "Your line" in user.canvas.legend.texts and "Optimum" not in user.canvas.legend.texts
    assert visible_plots(user) == ["distances"] and not user.frame.readout.readings
    user.press(user.frame.reveal_button)
    assert "Optimum" in user.canvas.legend.texts


@pytest.mark.parametrize("hides_answer", [True, False])
def test_on_a_lessons_step_the_progress_bar_covers_nothing_and_moves_nothing(user, hides_answer):
    user.store.set_view_state(lab="margin", focus=StepFocus("margin", frozenset({"hulls"}), hides_answer))
    user.wait()
    frame = user.frame
    parts = [part for part in (frame.form, frame.view, frame.readout, frame.conclusion) if part.isVisible()]
    before = [area(part) for part in parts]
    frame.progress.show()
    user.wait()
    assert frame.progress.isVisible() and area(frame).contains(area(frame.progress))
    assert [area(part) for part in parts] == before
    assert not any(area(frame.progress).intersects(each) for each in before)


def test_a_closed_lab_leaves_no_result_for_the_next_one(user):
    labs = user.window.labs
    user.open_lab("representer")
    labs.building_changed.connect(lambda _: user.canvas.pan(0.1, 0))  # as when the legend loses a line
    labs.close_lab()
    assert not labs.busy


def test_a_zoom_survives_saving_under_a_lab_that_hides_the_canvas(user, tmp_path):
    path, zoom = tmp_path / "a.svmlab", (-2.0, 2.0, -0.5, 0.5)
    save_document(user.document, path, SavedView(lab="structured", zoom=zoom))
    user.start(path)
    assert not user.canvas.isVisible() and user.window.model is not None
    user.command("save")
    assert load_document_and_view(path)[1].zoom == pytest.approx(zoom)
    user.store.set_view_state(lab=None)
    user.wait()
    shown = user.canvas.visible_area()
    assert (shown.left, shown.right) == pytest.approx(zoom[:2])
