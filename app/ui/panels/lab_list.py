"""The list of labs on the left."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontMetrics
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from ...engine.labs import GROUPS, LABS
from ..store import Store
from ..widgets import tooltip

_NAME = Qt.ItemDataRole.UserRole


class LabList(QListWidget):
    """Lists the workbench and the labs by group, and opens the one that is chosen."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.entries: dict[str | None, QListWidgetItem] = {}
        self._headings: list[QListWidgetItem] = []
        self.setObjectName("navigator")
        self.setAccessibleName("Workbench and labs")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._add_entry(None, "Workbench", "The machine that is trained on your points, with all its settings.")
        for group in GROUPS:
            if labs := [lab for lab in LABS.values() if lab.group == group]:
                heading = QListWidgetItem(group.upper(), self)
                heading.setFlags(Qt.ItemFlag.NoItemFlags)
                heading.setTextAlignment(Qt.AlignmentFlag.AlignBottom)
                self._headings.append(heading)
                for lab in labs:
                    self._add_entry(lab.name, lab.title, lab.summary)
        self._refresh()
        self.currentItemChanged.connect(lambda item: store.set_view_state(lab=item.data(_NAME)))
        store.view_state_changed.connect(self._refresh)

    def _add_entry(self, name: str | None, title: str, summary: str) -> None:
        item = self.entries[name] = QListWidgetItem(title, self)
        item.setData(_NAME, name)
        item.setToolTip(tooltip(summary))

    def _refresh(self) -> None:
        view_state = self._store.view_state
        self.setCurrentItem(self.entries[view_state.lab])
        for heading in self._headings:
            heading.setFont(view_state.theme.font(0.86, bold=True))
            heading.setForeground(QColor(view_state.theme.muted))
            # The widget's own font arrives late, and rows that move during a click would select another lab.
            heading.setSizeHint(QFontMetrics(view_state.theme.font()).size(0, "M") * 1.75)
        self.setFixedWidth(round(148 * view_state.theme.zoom))
