"""A grid of equal tiles, for small multiples and for a lab's pages side by side."""

import math
from collections.abc import Sequence

from PySide6.QtWidgets import QGridLayout, QWidget

_SPACING = 4


class TileGrid(QWidget):
    """Shows some widgets in cells of one size, and hides those that it showed before."""

    def __init__(self) -> None:
        super().__init__()
        self.tiles: list[QWidget] = []
        self._columns = 0
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(_SPACING)

    def show_tiles(self, tiles: Sequence[QWidget], columns: int | None = None) -> None:
        """Lay out `tiles` row by row. Without `columns`, the grid is about as wide as it is high."""
        columns = columns or max(1, math.ceil(math.sqrt(len(tiles))))
        if (list(tiles), columns) == (self.tiles, self._columns):
            return
        while self._grid.takeAt(0) is not None:
            pass
        for tile in self.tiles:
            if tile not in tiles:
                tile.hide()
        self.tiles, self._columns = list(tiles), columns
        cells = [(*divmod(index, columns), 1, 1) for index in range(len(tiles))]
        if (len(tiles), columns) == (3, 2):  # the first takes the cell that would be empty
            cells = [(0, 0, 2, 1), (0, 1, 1, 1), (1, 1, 1, 1)]
        for tile, cell in zip(tiles, cells, strict=True):
            self._grid.addWidget(tile, *cell)
            tile.show()
        for column in range(self._grid.columnCount()):
            self._grid.setColumnStretch(column, int(column < min(columns, len(tiles))))
        for row in range(self._grid.rowCount()):
            self._grid.setRowStretch(row, int(row * columns < len(tiles)))
        self._grid.activate()
