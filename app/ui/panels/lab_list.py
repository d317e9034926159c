"""The list of labs on the left."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontMetrics
from PySide6.QtWidgets import QFrame, QTreeWidget, QTreeWidgetItem

from ...engine.labs import GROUPS, LABS
from ..preferences import is_unfolded, remember_unfolded
from ..store import Store
from ..view_state import ViewState
from ..widgets import tooltip
from .fold_button import fold_title

_NAME = Qt.ItemDataRole.UserRole


class LabList(QTreeWidget):
    """Lists the workbench and the labs in groups that fold, and opens the one that is chosen."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.entries: dict[str | None, QTreeWidgetItem] = {}
        self.headings: dict[str, QTreeWidgetItem] = {}
        self.setObjectName("navigator")
        self.setAccessibleName("Workbench and labs")
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setExpandsOnDoubleClick(False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._add_entry(self.invisibleRootItem(), None, "Workbench", "The model that is trained on your points.")
        for group in GROUPS:
            self._add_group(group)
        self._apply_theme()
        self._show_open_lab()
        self.currentItemChanged.connect(self._open)
        self.itemClicked.connect(lambda item: item.setExpanded(not item.isExpanded()))
        self.itemExpanded.connect(self._folded_or_unfolded)
        self.itemCollapsed.connect(self._folded_or_unfolded)
        store.view_state_changed.connect(self._view_state_changed)

    def _add_group(self, group: str) -> None:
        unfolded = is_unfolded(f"labs/{group}", group == GROUPS[0])
        heading = self.headings[group] = QTreeWidgetItem(self, [fold_title(group, unfolded)])
        heading.setData(0, _NAME, group)
        heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
        labs = [lab for lab in LABS.values() if lab.group == group]
        heading.setToolTip(0, tooltip(", ".join(lab.title for lab in labs)))
        for lab in labs:
            self._add_entry(heading, lab.name, lab.title, lab.summary)
        heading.setExpanded(unfolded)

    def _add_entry(self, parent: QTreeWidgetItem, name: str | None, title: str, summary: str) -> None:
        item = self.entries[name] = QTreeWidgetItem(parent, [title])
        item.setData(0, _NAME, name)
        item.setToolTip(0, tooltip(summary))

    def _open(self, item: QTreeWidgetItem) -> None:
        if not item.childCount():
            self._store.set_view_state(lab=item.data(0, _NAME))

    def _folded_or_unfolded(self, heading: QTreeWidgetItem) -> None:
        if heading.childCount():
            group = heading.data(0, _NAME)
            heading.setText(0, fold_title(group, heading.isExpanded()))
            remember_unfolded(f"labs/{group}", heading.isExpanded())
            self.entries[self._store.view_state.lab].setSelected(True)

    def _view_state_changed(self, previous: ViewState) -> None:
        if self._store.view_state.theme != previous.theme:
            self._apply_theme()
        if self._store.view_state.lab != previous.lab:
            self._show_open_lab()

    def _show_open_lab(self) -> None:
        entry = self.entries[self._store.view_state.lab]
        if (heading := entry.parent()) is not None:
            heading.setExpanded(True)
        self.setCurrentItem(entry)

    def _apply_theme(self) -> None:
        theme = self._store.view_state.theme
        # The widget's own font arrives late, and rows that move during a click would select another lab.
        line = QFontMetrics(theme.font()).size(0, "M")
        for heading in self.headings.values():
            heading.setFont(0, theme.font(bold=True))
            heading.setForeground(0, QColor(theme.muted))
            heading.setSizeHint(0, line * 1.8)
        for entry in self.entries.values():
            entry.setSizeHint(0, line * 1.5)
        self.setIndentation(round(10 * theme.zoom))
        self.setFixedWidth(round(152 * theme.zoom))
