"""A list of items to edit, their Gram matrix and embedding, and why a new item gets its class."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QVBoxLayout, QWidget

from ....engine.base.formatting import format_number
from ....engine.document.saved_view import ALL_PLOTS
from ....engine.labs.kernels.invalid_text import InvalidTextResult
from ....engine.labs.kernels.structure_kinds import ITEM_KINDS
from ....engine.labs.kernels.structured import LAB, StructuredResult
from ....engine.scene.field import segments
from ...panels.controls import control_for
from ...panels.form import Form
from ...plots.legend import LegendEntry
from ...plots.markers import Marker, class_marker
from ...theme import blend
from ...view_state import CanvasStyle
from ...widgets import plain_label, set_help, small_button
from ..view import LabView
from .shared import draw_gram, ring_marker, row_of

_PARAMETERS = {parameter.name: parameter for parameter in LAB.parameters}
_SETTINGS = ("kind", "length", "rounds", "C", "normalise")
_KIND_OPTIONS = {name for kind in ITEM_KINDS.values() for name in kind.options}
_MAX_BARS, _MAX_NAMED = 8, 16


def _truncate(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


class StructuredView(LabView):
    """The view of the lab structured."""

    name = "structured"
    prompt = "Type a new item, and see which parts determine its class. Then edit the list, or choose other data."

    def build(self) -> Iterator[None]:
        self._hovered: int | None = None
        self._loading = False
        self.form, self.items, self.query = Form(), QPlainTextEdit(), QLineEdit()
        for name in _SETTINGS:
            self.form.add(control_for(_PARAMETERS[name]), partial(self._set, name))
        self.items.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.items.setTabChangesFocus(True)
        self.items.textChanged.connect(self._store_items)
        self.query.textEdited.connect(partial(self._set, "query"))
        set_help(self.query, "New item", _PARAMETERS["query"].help)
        self.restore = small_button(
            "Example list", "Restore the example list. Undo in the list reverses this.", self._restore_examples
        )
        self.problem, heading = plain_label(role="problem", wrap=True), plain_label("Class: item", "muted")
        self._editors = QWidget()
        self._editors.setFixedWidth(round(280 * self.theme.zoom**0.85))
        column = QVBoxLayout(self._editors)
        column.setContentsMargins(0, 0, 6, 0)
        column.setSpacing(4)
        column.addWidget(self.form)
        column.addWidget(row_of(heading, self.restore, stretched=(heading,)))
        column.addWidget(self.items, 1)
        column.addWidget(self.problem)
        column.addWidget(row_of(plain_label("New item", "figure"), self.query, stretched=(self.query,)))
        self.problem.hide()
        self.grid.addWidget(self._editors, 1, 0)
        yield
        self.bars = self.add_plot_page("parts", "Shared parts", "Contribution to f")
        self.picture = self.add_plot_page("item", "New item", bare=True)
        yield
        self.embedding = self.add_plot_page(
            "projection", "Projection", "Decision value f", "Kernel PC 1, orthogonal to w"
        )
        self.gram = self.add_plot_page("gram", "Gram matrix", "Item")
        self.embedding.hovered.connect(self._hover)
        self.embedding.pointer_left.connect(lambda: self._set_hovered(None))
        self._show_options()

    def hidden_options(self) -> set[str]:
        self._show_options()  # this is asked whenever an option changes, before any result comes
        return set(self.options)

    def canvas_style(self) -> CanvasStyle:
        return CanvasStyle(shows_model=False, used_settings=frozenset())

    def show_result(self, result: StructuredResult | InvalidTextResult) -> None:
        self._editors.setVisible(not self.in_figure or isinstance(result, InvalidTextResult))
        self.problem.setVisible(isinstance(result, InvalidTextResult))
        if isinstance(result, InvalidTextResult):
            self.problem.setText(result.text)
            for plot in (self.gram, self.bars):
                plot.set_ticks("left", [])
            if isinstance(result.rest, StructuredResult):
                self._draw_gram(result.rest)
                self._draw_embedding(result.rest, with_query=False)
            return
        self._draw_gram(result)
        self._draw_embedding(result)
        self._draw_query(result)
        self._draw_bars(result)

    def _show_options(self) -> None:
        options = self.options
        kind = options["kind"]
        for name, control in self.form.controls.items():
            control.show_value(options[name])
        self.form.show_rows(_KIND_OPTIONS - set(ITEM_KINDS[kind].options))
        set_help(self.items, "Items", _PARAMETERS[kind].help)
        if self.items.toPlainText() != options[kind]:
            self._loading = True
            self.items.setPlainText(options[kind])
            self._loading = False
        self.query.setPlaceholderText(ITEM_KINDS[kind].query)
        if self.query.text() != options["query"]:
            self.query.setText(options["query"])
        self.restore.setEnabled(options[kind] != ITEM_KINDS[kind].listing)

    def _set(self, name: str, value: object) -> None:
        other_kind = name == "kind" and value != self.options["kind"]
        self.set_options(**{name: value}, **({"query": ""} if other_kind else {}))

    def _store_items(self) -> None:
        if not self._loading:
            self._set(self.options["kind"], self.items.toPlainText())

    def _restore_examples(self) -> None:
        self.items.selectAll()
        self.items.insertPlainText(ITEM_KINDS[self.options["kind"]].listing)

    def _hover(self, x: float, y: float) -> None:
        if isinstance(result := self.result, StructuredResult):
            gaps = np.hypot(*((result.embedding[:-1] - (x, y)) / self.embedding.visible_area().pixel).T)
            self._set_hovered(int(gaps.argmin()) if gaps.min() < 14 * self.theme.zoom else None)

    def _set_hovered(self, index: int | None) -> None:
        if index != self._hovered:
            self._hovered = index
            self.redraw()

    def _draw_gram(self, result: StructuredResult) -> None:
        size = len(result.texts)
        title = "Normalised Gram matrix" if result.normalised else "Gram matrix"
        self.gram.set_legend([draw_gram(self.gram, result.gram, result.labels)], title)
        numbers = range(1, size + 1, 1 + (size - 1) // _MAX_NAMED)
        if self.gram.height() >= 20 * len(numbers) * self.gram.theme.zoom:
            ticks = [(-float(n), f"{_truncate(result.texts[n - 1], 18)}  {n}") for n in numbers]
        else:  # a small plot has room for the classes' names alone
            rows = [np.flatnonzero(result.labels == label) + 1 for label in range(len(result.classes))]
            ticks = [(-each.mean(), _truncate(name, 10)) for each, name in zip(rows, result.classes, strict=True)]
        self.gram.set_ticks("left", ticks)
        self.gram.set_ticks("bottom", [(n, str(n)) for n in range(1, size + 1, 1 + size // 9)])

    def _draw_embedding(self, result: StructuredResult, with_query: bool = True) -> None:
        theme, drawing, places = self.theme, self.embedding.drawing, result.embedding[:-1]
        star = Marker("star", 16, theme.colour(int(result.value >= 0)), theme.ink, 1.3)
        drawing.reference_line(theme.ink, x=0.0, dash="solid")
        for side in (-1.0, 1.0):
            drawing.reference_line(theme.muted, x=side, dash="dashed")
        drawing.classes(places, result.labels, 9)
        drawing.markers(places[result.coef != 0], ring_marker(theme, 16))
        if with_query:
            drawing.markers(result.embedding[-1], star)
        if self._hovered is not None and self._hovered < len(places):
            words = f"{self._hovered + 1}  {_truncate(result.texts[self._hovered], 40)}"
            drawing.text(places[self._hovered], words, anchor=(0.5, 1.6), bold=True, background=True)
        entries = [
            LegendEntry(_truncate(name, 14), class_marker(theme, index)) for index, name in enumerate(result.classes)
        ]
        entries += [
            LegendEntry("New", star.zoomed(0.7)),
            LegendEntry("Support vector", ring_marker(theme)),
            LegendEntry("Boundary", line=theme.ink, width=1.4),
        ]
        self.embedding.set_legend([*entries, LegendEntry("Margins", line=theme.muted, dash="dashed", width=1.4)])
        reach = 1.15 * max(float(np.abs(result.embedding[:, 0]).max()), 1.1)
        low, high = result.embedding[:, 1].min(), result.embedding[:, 1].max()
        padding = 0.1 * (high - low) or 1.0
        self.embedding.fit_view((-reach, reach), (low - padding, high + padding))

    def _draw_query(self, result: StructuredResult) -> None:
        theme, drawing, structure = self.theme, self.picture.drawing, result.query.structure
        places, contributions = result.node_places, result.node_contributions
        scale = 1.0 if self.shown_page == ALL_PLOTS else 1.5
        strongest, small = float(np.abs(contributions).max(initial=0.0)) or 1.0, len(places) > 30
        edges = np.array(structure.edges, dtype=np.int64).reshape(-1, 2)
        drawing.line(segments(places[edges[:, 0]], places[edges[:, 1]]), theme.muted, 1.5)
        for place, name, contribution in zip(places, structure.nodes, contributions.tolist(), strict=True):
            shade = blend(theme.paper, theme.colour(int(contribution > 0)), 0.6 * abs(contribution) / strongest)
            if self.options["kind"] == "texts":
                half = len(name) / 2 + 0.8
                drawing.fill(place + np.array([(-half, -0.4), (half, -0.4), (half, 0.4), (-half, 0.4)]), shade, 1.0)
            else:
                drawing.markers(place, Marker("circle", 14 if small else 25 * scale, shade, theme.muted))
            drawing.text(place, name, scale=0.85 if small else 1.2 * scale, bold=not small)
        self.picture.set_legend(
            [
                LegendEntry(f"Evidence for {_truncate(name, 10)}", patch=blend(theme.paper, theme.colour(index), 0.6))
                for index, name in enumerate(result.classes)
            ]
        )
        if len(places):
            drawn = np.concatenate(drawing.range_points)
            low, high = np.nanmin(drawn, axis=0), np.nanmax(drawn, axis=0)
            padding = np.maximum(0.12 * (high - low), (0.8, 0.6))
            self.picture.fit_view(
                (low[0] - padding[0], high[0] + padding[0]), (low[1] - padding[1], high[1] + padding[1])
            )

    def _draw_bars(self, result: StructuredResult) -> None:
        theme, drawing = self.theme, self.bars.drawing
        most = _MAX_BARS // 2 if self.shown_page == ALL_PLOTS else _MAX_BARS
        shown = most if len(result.parts) <= most else most - 1
        bars = [(f"“{_truncate(part.name, 16)}”", part.contribution) for part in result.parts[:shown]]
        if rest := result.parts[shown:]:
            bars.append((f"{len(rest)} more", sum(part.contribution for part in rest)))
        bars.append(("Bias", result.bias))
        drawing.reference_line(theme.muted, x=0.0, dash="solid")
        for row, (_, size) in enumerate(bars):
            corners = [(0, -row - 0.36), (size, -row - 0.36), (size, -row + 0.36), (0, -row + 0.36)]
            drawing.fill(corners, theme.colour(int(size > 0)), 1.0)
            drawing.text((0, -row), format_number(round(size, 9), 2), anchor=(float(size > 0), 0.5), scale=1.1)
        reach = 1.1 * max(abs(size) for _, size in bars) or 1.0
        self.bars.set_ticks("left", [(-row, name) for row, (name, _) in enumerate(bars)])
        entries = [
            LegendEntry(f"Evidence for {_truncate(name, 10)}", patch=theme.colour(index))
            for index, name in enumerate(result.classes)
        ]
        self.bars.set_legend(entries, f"{_truncate(result.query.text, 32)}: {_truncate(result.prediction, 10)}")
        self.bars.fit_view((-reach, reach), (0.4 - len(bars), 0.6))


VIEW = StructuredView
