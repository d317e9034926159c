from PySide6.QtWidgets import QVBoxLayout, QWidget

from svmlab.ui.lessons.caption import Caption, Paragraph
from svmlab.ui.theme import LIGHT


def lines_of(caption):
    block = caption.document().firstBlock()
    lines = [block.layout().lineAt(index) for index in range(block.layout().lineCount())]
    return [block.text()[line.textStart() :][: line.textLength()] for line in lines]


def test_punctuation_stays_with_its_formula_at_every_width(qtbot):
    parent, caption = QWidget(), Caption()
    qtbot.addWidget(parent)
    QVBoxLayout(parent).addWidget(caption)
    parent.resize(900, 900)
    parent.show()
    caption.show_paragraphs(LIGHT, [Paragraph("Raise the cost $C$: then ($w$) grows, and so does $b$.")])
    unbroken, counts = lines_of(caption), set()
    assert unbroken == ["Raise the cost \ufffc: then (\ufffc) grows, and so does \ufffc."]
    for width in (*range(100, 400), 800):
        caption.setFixedWidth(width)
        counts.add(len(lines := lines_of(caption)))
        assert not any(line.startswith((":", ")", ".")) or line.endswith("(") for line in lines), (width, lines)
    assert len(counts) > 2 and lines_of(caption) == unbroken
