from svmlab.engine.base.parameters import Parameter
from svmlab.ui.panels.controls import ChoiceControl


def test_a_drop_down_that_is_too_narrow_elides_its_text(qtbot):
    title = "Deviance (logistic regression)"
    control = ChoiceControl(Parameter("loss", "Loss", "What an error costs.", "choice", None))
    qtbot.addWidget(control)
    control.set_choices({"deviance": title})
    control.show()
    control.setFixedWidth(500)
    assert control.box.shown_text() == title
    control.setFixedWidth(120)
    assert control.box.shown_text().endswith("…") and title.startswith(control.box.shown_text()[:-1])
