import re

from driver import LEFT
from PySide6.QtCore import QUrl
from PySide6.QtTest import QTest

from svmlab.ui.shell.manual import ManualDialog, heading_anchor, read_pages


def test_every_link_of_the_manual_leads_to_a_page_and_its_heading():
    pages = read_pages()
    anchors = {name: set(map(heading_anchor, re.findall(r"^#+ (.*)", text, re.M))) for name, text in pages.items()}
    links = [
        (name, *link)
        for name, text in pages.items()
        for link in re.findall(r"\]\(([\w./-]+\.md)?(?:#([^)]+))?\)", text)
    ]
    assert len(links) > 30
    for source, path, anchor in links:
        target = QUrl(f"file:///{source}").resolved(QUrl(path)).path()[1:]
        assert target in pages and (not anchor or anchor in anchors[target]), (source, path, anchor)


def test_help_opens_the_glossary_and_the_manual(user):
    user.command("glossary")
    dialog = user.window.findChild(ManualDialog)
    browser = dialog.browser
    assert dialog.isVisible() and "Karush–Kuhn–Tucker" in browser.toPlainText()

    browser.find("C and λ")
    cursor = browser.textCursor()
    cursor.setPosition(cursor.selectionStart() + 2)
    QTest.mouseClick(browser.viewport(), LEFT, pos=browser.cursorRect(cursor).center())
    assert dialog.page_name == "mathematics.md" and browser.textCursor().block().text() == "C and λ"

    QTest.keyClicks(dialog.search, "codeword of signs")
    assert dialog.page_name == "glossary.md" and browser.textCursor().selectedText() == "codeword of signs"
    user.command("manual")
    assert dialog.page_name == "guide.md" and len(user.window.findChildren(ManualDialog)) == 1
    picture = re.search(r"!\[.*\]\((.*)\)", read_pages()["guide.md"])[1]
    assert 0.9 < browser.document().resource(2, QUrl(picture)).width() / browser.viewport().width() < 1
