import pytest

from svmlab.engine.kernels.parser import parse_kernel
from svmlab.engine.labs.models.solution.paragraphs import escape
from svmlab.ui.formulas.sheet import Sheet, SheetParagraph
from svmlab.ui.formulas.simple_latex import read_paragraph, reading_of
from svmlab.ui.theme import LIGHT

pytestmark = pytest.mark.usefixtures("qapp")


@pytest.mark.parametrize("name", [r"$5 & 10% \frac{a}_^~#<|>", "Café Ж中", "}{", "a\\ b"])
def test_a_name_is_shown_as_it_is(name):
    assert reading_of(read_paragraph(escape(name))) == name
    assert reading_of(read_paragraph(rf"$\text{{{escape(name)}}} = 1$")) == f"{name} = 1"


@pytest.mark.parametrize(
    ("kernel", "reading"),
    [
        ("sigmoid(gamma=2, coef0=-1)", "tanh(2a·b − 1)"),
        ("1/(1 + ||a-b||^2)", "1/(1 + ‖a − b‖²)"),
        ("sqrt(abs(a.b))", "√|a·b|"),
    ],
)
def test_a_kernel_is_read(kernel, reading):
    assert reading_of(read_paragraph(f"${parse_kernel(kernel).latex()}$")) == reading


def test_a_sheet_shrinks_its_type_and_then_scrolls(qtbot):
    qtbot.addWidget(sheet := Sheet(LIGHT, "Sum"))
    sheet.resize(300, 120)
    sheet.show()
    sizes, scrolls = [], []
    for terms in (2, 24, 400):
        sheet.show_paragraphs([SheetParagraph(f"${' + '.join(['x_1'] * terms)}$", LIGHT.ink)])
        sizes.append(sheet.type_size)
        scrolls.append(sheet.verticalScrollBar().maximum() > 0)
    assert sizes[0] > sizes[1] > sizes[2] and scrolls == [False, False, True]
