"""The manual and its glossary, read from the installed package, so that they need no network."""

import posixpath
import re
from collections.abc import Iterator
from importlib import resources
from importlib.resources.abc import Traversable

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextBlock, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QDialog, QGridLayout, QLineEdit, QListWidget, QListWidgetItem, QTextBrowser, QWidget

from ..widgets import set_help

GLOSSARY = "glossary.md"
_READING_ORDER = (
    "guide", "glossary", "data", "evaluation", "labs", "teaching", "lessons", "handouts", "figures", "mathematics",
    "interface", "python", "formats", "limits", "performance", "install",
)  # fmt: skip
_PAGE = Qt.ItemDataRole.UserRole
_SIZE = QSize(1060, 680)
_PICTURE_PIXELS = 700


def show_manual(parent: QWidget, page: str = "guide.md") -> None:
    """Show a page, in the dialog that is already open if there is one."""
    dialog = parent.findChild(ManualDialog) or ManualDialog(parent)
    dialog.search.clear()
    dialog.show()
    dialog.go_to(page)
    dialog.raise_()
    dialog.activateWindow()


def read_pages() -> dict[str, str]:
    """The Markdown of each page by its path, in reading order."""
    pages = dict(_pages_in(resources.files("svmlab.docs")))

    def position(name: str) -> tuple[int, list[str]]:
        chapter, *section = name.removesuffix(".md").split("/")
        return (*_READING_ORDER, chapter).index(chapter), [chapter, *section]

    return {name: pages[name] for name in sorted(pages, key=position)}


def _pages_in(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, str]]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _pages_in(entry, f"{prefix}{entry.name}/")
        elif entry.name.endswith(".md"):
            yield prefix + entry.name, entry.read_text(encoding="utf-8")


def heading_anchor(heading: str) -> str:
    """The fragment by which a link names a heading, as on GitHub."""
    return re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")


class ManualDialog(QDialog):
    """A list of the pages that hold the text being searched for, beside the chosen page."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("SVM Lab manual")
        self._pages, self.page_name = read_pages(), ""
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.contents, self.browser = QListWidget(), _PageBrowser()
        set_help(self.search, "Search", "List the pages that hold this text. Enter goes to its next occurrence.")
        self.contents.setAccessibleName("Pages")
        self.contents.setWordWrap(True)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._items: dict[str, QListWidgetItem] = {}
        for name, text in self._pages.items():
            indent = "    " if "/" in name else ""
            self._items[name] = QListWidgetItem(indent + text.partition("\n")[0].lstrip("# "), self.contents)
            self._items[name].setData(_PAGE, name)
        grid = QGridLayout(self)
        grid.addWidget(self.search, 0, 0)
        grid.addWidget(self.contents, 1, 0)
        grid.addWidget(self.browser, 0, 1, 2, 1)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(1, 3)
        self.resize(_SIZE.boundedTo(parent.screen().availableSize() * 0.9))
        self.contents.currentItemChanged.connect(self._page_chosen)
        self.browser.anchorClicked.connect(self._follow_link)
        self.search.textChanged.connect(self._search)
        self.search.returnPressed.connect(self._find_next)

    def go_to(self, page: str, anchor: str = "") -> None:
        self.contents.setCurrentItem(self._items[page])
        self.browser.scroll_to_heading(anchor)

    def _page_chosen(self, item: QListWidgetItem | None) -> None:
        if item is not None:
            self.page_name = item.data(_PAGE)
            self.browser.show_page(self._pages[self.page_name], posixpath.dirname(self.page_name))
            self.browser.find(self.search.text())

    def _follow_link(self, url: QUrl) -> None:
        if not url.isRelative():
            QDesktopServices.openUrl(url)
        elif (page := self.browser.resolve(url) if url.path() else self.page_name) in self._pages:
            self.search.clear()
            self.go_to(page, url.fragment())

    def _search(self, text: str) -> None:
        found = [name for name, page in self._pages.items() if text.casefold() in " ".join(page.casefold().split())]
        for name, item in self._items.items():
            item.setHidden(name not in found)
        if text and found:
            self.go_to(self.page_name if self.page_name in found else found[0])
            self.browser.find(text)

    def _find_next(self) -> None:
        """Go to the next occurrence, on this page or on the next that has one."""
        listed = [name for name, item in self._items.items() if not item.isHidden()]
        if not self.browser.find(self.search.text()) and self.page_name in listed:
            self.go_to(listed[(listed.index(self.page_name) + 1) % len(listed)])
            self.browser.find(self.search.text())


class _PageBrowser(QTextBrowser):
    """Shows one page of Markdown, with its pictures from the package."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self._folder = ""
        self.setAccessibleName("Page of the manual")
        self.document().setDocumentMargin(14)

    def resolve(self, link: QUrl) -> str:
        """The path, within the manual, to which a link on this page leads."""
        return posixpath.normpath(posixpath.join(self._folder, link.path()))

    def show_page(self, markdown: str, folder: str) -> None:
        self._folder = folder
        self.setMarkdown(markdown)
        for frame in self.document().rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                style = frame.format()
                style.setCellPadding(4)
                style.setBottomMargin(10)
                style.setBorderBrush(self.palette().mid())
                frame.setFormat(style)
        for block in self._headings():
            spaced = block.blockFormat()
            spaced.setTopMargin(16)
            spaced.setBottomMargin(6)
            QTextCursor(block).setBlockFormat(spaced)

    def scroll_to_heading(self, anchor: str) -> None:
        """Put the heading at the top of the view, or else the start of the page."""
        block = next((block for block in self._headings() if heading_anchor(block.text()) == anchor), None)
        self.setTextCursor(QTextCursor(self.document()) if block is None else QTextCursor(block))
        top = 0 if block is None else self.document().documentLayout().blockBoundingRect(block).top()
        self.verticalScrollBar().setValue(round(top))

    def loadResource(self, kind: int, name: QUrl | str) -> QImage | None:
        picture = resources.files("svmlab.docs") / self.resolve(QUrl(name))
        if kind != QTextDocument.ResourceType.ImageResource or not picture.is_file():
            return None
        image = QImage.fromData(picture.read_bytes())
        beside = (
            2 * (self.document().documentMargin() + self.frameWidth()) + self.verticalScrollBar().sizeHint().width()
        )
        room = min(_PICTURE_PIXELS, self.width() - beside)
        width = min(image.width(), round(room * self.devicePixelRatioF()))
        image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(self.devicePixelRatioF())
        return image

    def _headings(self) -> Iterator[QTextBlock]:
        blocks = map(self.document().findBlockByNumber, range(self.document().blockCount()))
        return (block for block in blocks if block.blockFormat().headingLevel())
