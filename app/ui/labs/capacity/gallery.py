"""Small pictures of labellings, and a map of all of them where they fill more than a page."""

import math

import numpy as np
from PySide6.QtGui import QColor

from ....engine.base.arrays import Floats
from ....engine.labs.capacity.labellings import FAILED, LabellingVerdict
from ....engine.labs.capacity.shattering_result import LabellingTile, ShatteringResult
from ....engine.scene.field import Viewport, segments
from ...plots.legend import LegendEntry
from ...plots.markers import Marker
from ...plots.plot import Plot
from ...theme import Theme, blend

_GAP = 0.05
_FAILED_TINT = 0.2
_FRAME = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)], dtype=np.float64)
_SIGNS = {
    LabellingVerdict.IMPOSSIBLE: "✕",
    LabellingVerdict.THIN: "≈",
    LabellingVerdict.UNDECIDED: "?",
}
_WORDS = {
    LabellingVerdict.THIN: "too thin to draw",
    LabellingVerdict.UNDECIDED: "undecided",
}


class LabellingGallery(Plot):
    """A page of small pictures, one for each labelling."""

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme, title="Gallery of labellings", bare=True)
        self.box.setBorder(None)
        self._result: ShatteringResult | None = None
        self._columns = 1
        self.box.sigResized.connect(self._lay_out_tiles)

    def show_result(self, result: ShatteringResult) -> None:
        self._result, theme = result, self.theme
        entries = [LegendEntry("Boundary", line=theme.ink)]
        if result.count(LabellingVerdict.IMPOSSIBLE):
            entries.append(LegendEntry("Not separable", Marker("cross", 9, None, theme.warning, 2.2)))
        if result.count(LabellingVerdict.NARROW):
            entries.append(LegendEntry("Margin too narrow", patch=blend(theme.paper, theme.warning, _FAILED_TINT)))
        entries += [
            LegendEntry(f"{_SIGNS[verdict]} {text}") for verdict, text in _WORDS.items() if result.count(verdict)
        ]
        listed = result.listed.tolist()
        title = "" if listed else "There are no such labellings"
        if len(result.tiles) < len(listed):
            first = listed.index(result.tiles[0].number)
            title = f"{first + 1:,}–{first + len(result.tiles):,} of {len(listed):,}"
        self.set_legend(entries, title)
        self._lay_out_tiles()

    def middle_of(self, index: int) -> tuple[float, float]:
        row, column = divmod(index, self._columns)
        return column + 0.5, -row - 0.5

    def labelling_at(self, x: float, y: float) -> int | None:
        index = math.floor(-y) * self._columns + math.floor(x)
        if self._result is None or not (0 <= x < self._columns and 0 <= index < len(self._result.tiles)):
            return None
        return self._result.tiles[index].number

    def _lay_out_tiles(self) -> None:
        self.drawing.clear()
        if self._result is None or not (count := len(self._result.tiles)):
            return
        width, height = max(self.box.width(), 1), max(self.box.height(), 1)

        def side(columns: int) -> float:
            return float(min(width / columns, height / math.ceil(count / columns)))

        self._columns = max(range(1, count + 1), key=side)
        pixels = side(self._columns)
        for index, tile in enumerate(self._result.tiles):
            self._draw_tile(self._result, tile, np.array(self.middle_of(index)) - 0.5 + _GAP, pixels / self.theme.zoom)
        spare = (width / pixels - self._columns) / 2
        self.show_view(Viewport(-spare, self._columns + spare, -height / pixels, 0), equal=False)

    def _draw_tile(self, result: ShatteringResult, tile: LabellingTile, corner: Floats, pixels: float) -> None:
        theme, drawing, size = self.theme, self.drawing, 1 - 2 * _GAP
        frame, failed = corner + size * _FRAME, tile.verdict in FAILED
        drawing.fill(frame, theme.warning if failed else theme.muted, _FAILED_TINT if failed else 0.1)
        if tile.verdict == LabellingVerdict.IMPOSSIBLE:
            # With hulls to see, the cross keeps to a corner.
            cross = frame if not tile.hulls else corner + size * (0.03 + 0.16 * _FRAME + (0, 0.78))
            drawing.line(segments(cross[:2], cross[2:4]), theme.warning, 3.0 if tile.hulls else 1.2)
        elif tile.verdict in _SIGNS:
            drawing.text(frame[3], _SIGNS[tile.verdict], theme.warning, (0, 0.1), min(1.5, pixels / 40), bold=True)
        for label, outline in enumerate(tile.hulls):
            drawing.fill(corner + size * outline, theme.colour(label), 0.25)
            drawing.line(corner + size * outline, theme.colour(label), 1.5)
        is_faint = tile.verdict == LabellingVerdict.NARROW  # so that those which remain stand out
        if len(tile.boundary):
            colour = blend(theme.paper, theme.ink, 0.3 if is_faint else 1.0)
            drawing.line(corner + size * tile.boundary, colour, 1.2 + pixels / 80, "dotted" if failed else "solid")
        points = corner + size * result.tile_points
        drawing.classes(points, tile.positive * 1, round(min(15, 2.5 + pixels / 10)), dimmed=is_faint)
        if tile.number == result.selected.number:
            drawing.line(frame, theme.accent, 2.6)
        elif failed and not is_faint:
            drawing.line(frame, theme.warning, 1.1, "dashed")


class LabellingMap(Plot):
    """A cell for each labelling, column by column, so that a page of the gallery is a vertical strip."""

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme, title="Map of all labellings", bare=True)
        self.setFixedHeight(round(72 * theme.zoom))
        self._shape = 1, 1

    def show_result(self, result: ShatteringResult) -> None:
        theme, total = self.theme, len(result.verdicts)
        rows = 2 ** max(1, total.bit_length() // 2 - 2)
        self._shape = rows, total // rows
        pale = blend(theme.paper, theme.accent, 0.3)
        shades = np.array(
            [QColor(c).rgb() for c in (theme.paper, pale, pale, theme.warning, theme.warning, theme.muted)]
        )
        self.drawing.image(shades[result.verdicts].reshape(-1, rows).T[::-1], 0, total // rows, -rows, 0)
        column, row = divmod(result.selected.number - 1, rows)
        self.drawing.markers([(column + 0.5, -row - 0.5)], Marker("circle", 9, theme.paper, theme.ink, 2.0))
        self.set_legend(
            [LegendEntry("Separable", patch=pale), LegendEntry("Not separable", patch=theme.warning)],
            f"All {total:,} labellings",
        )
        self.fit_view((0, total // rows), (-rows, 0))

    def labelling_at(self, x: float, y: float) -> int:
        rows, columns = self._shape
        return int(np.clip(x, 0, columns - 1)) * rows + int(np.clip(-y, 0, rows - 1)) + 1
