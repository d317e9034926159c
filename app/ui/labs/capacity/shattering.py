"""The gallery of labellings, one of them enlarged on the canvas, and their count against the growth function."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ....engine.base import limits
from ....engine.labs.capacity.labellings import SEPARATED, LabellingVerdict
from ....engine.labs.capacity.shattering_presets import PRESETS, ShatteringPreset
from ....engine.labs.capacity.shattering_result import ShatteringResult
from ....engine.svm.setting_parameters import KERNEL_SETTINGS
from ...panels.flow_layout import FlowLayout
from ...plots.legend import LegendEntry
from ...plots.markers import Marker, class_marker
from ...view_state import CanvasStyle
from ...widgets import HIDDEN_IN_LESSONS, small_button
from ..common.series import draw_curve, draw_series
from ..view import LabView
from .gallery import LabellingGallery, LabellingMap

_KERNEL_SETTINGS = KERNEL_SETTINGS | {"expression"}
_GROWTH = r"\Pi(n)=2\sum_{k=0}^{h-1}\binom{n-1}{k},\qquad\Pi(n)=2^n\ \text{ if and only if }\ n\le h"
_MARGIN_BOUND = r"h\le\min(\lceil D^2/M^2\rceil,\ d)+1"


class ShatteringView(LabView):
    """The view of the shattering lab."""

    name = "shattering"
    prompt = "Press Collinear: two labellings fail. Why is the VC dimension h still 3?"
    frames_per_second = 2
    rare_options = ("least_margin", "show")

    def build(self) -> None:
        self._build_presets()
        self.gallery, self.overview, page = LabellingGallery(self.theme), LabellingMap(self.theme), QWidget()
        column = QVBoxLayout(page)
        column.setContentsMargins(0, 0, 0, 0)
        for name, plot in (("gallery", self.gallery), ("map", self.overview)):
            plot.setObjectName(name)
            column.addWidget(plot)
        self.add_page("labellings", "Labellings", page)
        self.counts = self.add_plot_page(
            "growth", "Growth function", "Number of points n", "Separable labellings", log_y=True, formula=_GROWTH
        )
        self.gallery.pressed.connect(partial(self._select_at, self.gallery))
        for signal in (self.overview.pressed, self.overview.dragged):
            signal.connect(partial(self._select_at, self.overview))

    def formula(self) -> str:
        return _MARGIN_BOUND if self.options["least_margin"] else super().formula()

    def hidden_options(self) -> set[str]:
        return {"degree", "gamma"} - {{"polynomial": "degree", "gaussian": "gamma"}.get(self.options["family"])}

    def canvas_style(self) -> CanvasStyle:
        used = _KERNEL_SETTINGS if self.options["family"] == "workbench" else frozenset()
        if self.options["family"] != "polynomial":  # which scales the points in its own way
            used |= {"scale"}
        return CanvasStyle(shows_model=False, shows_classes=False, used_settings=used | {"task"})

    def show_result(self, result: ShatteringResult) -> None:
        self.overview.setVisible(len(result.verdicts) > 64)
        self.overview.show_result(result)
        self.gallery.show_result(result)
        self._draw_selected(result)
        self._plot_counts(result)

    def _build_presets(self) -> None:
        buttons, self.presets = QWidget(), {}
        buttons.setObjectName(HIDDEN_IN_LESSONS)
        row = FlowLayout(buttons)
        for preset in PRESETS:
            help_text = f"Put these {len(preset.points)} points on the canvas."
            self.presets[preset.title] = small_button(preset.title, help_text, partial(self._use, preset))
            row.addWidget(self.presets[preset.title])
        self.grid.addWidget(buttons, 2, 1)

    def _use(self, preset: ShatteringPreset) -> None:
        self.store.commit(preset.document(), f"Use {preset.title.lower()}", replaces=True)
        self.set_options(**preset.options())

    def _select_at(self, plot: LabellingGallery | LabellingMap, x: float, y: float) -> None:
        if (number := plot.labelling_at(x, y)) is not None:
            self.set_option("labelling", number)

    def _draw_selected(self, result: ShatteringResult) -> None:
        theme, chosen = self.theme, result.selected
        entries = [LegendEntry(text, class_marker(theme, label)) for label, text in enumerate(("Label −1", "Label +1"))]
        if chosen.regions is not None:
            self.underlay.regions(chosen.regions, 2.4)
            entries += [
                LegendEntry("Boundary", line=theme.ink),
                LegendEntry("Margins", line=theme.muted, dash="dashed", width=1.4),
            ]
        for label, outline in enumerate(chosen.hulls):
            self.underlay.fill(outline, theme.colour(label), 0.2)
            self.underlay.line(outline, theme.colour(label), 3.0)
        if chosen.meeting is not None:
            self.overlay.markers([chosen.meeting], Marker("circle", 36, None, theme.warning, 2.5))
            self.overlay.text(chosen.meeting, "The hulls meet here", theme.warning, (0.5, -1.1), 1.25, True, True)
            entries.append(LegendEntry("Convex hulls", line=theme.muted, width=3.0))
        elif len(chosen.conflicting):
            self.overlay.markers(result.points[chosen.conflicting], Marker("circle", 30, None, theme.warning, 2.5))
            entries.append(
                LegendEntry("This family cannot separate these", Marker("circle", 13, None, theme.warning, 2.0))
            )
        self.overlay.classes(result.points, chosen.positive * 1, 17)
        for entry in entries:
            self.add_canvas_legend_entry(entry)

    def _plot_counts(self, result: ShatteringResult) -> None:
        theme, drawing, count = self.theme, self.counts.drawing, len(result.points)
        sizes = np.arange(1, min(max(count + 2, 6), limits.SHATTER_POINTS) + 1)
        here = Marker("diamond", 14, theme.ink, theme.paper)
        entries = [
            draw_curve(drawing, "all", "2ⁿ", sizes, 2.0**sizes, theme.muted, "dashed"),
            LegendEntry("These points", here),
        ]
        if result.vc is not None:
            name = "Π(n), with any margin" if result.least_margin else "Growth function Π(n)"
            most = np.array([result.growth(size) for size in sizes.tolist()], dtype=np.float64)
            entries.append(draw_series(drawing, sizes, most, name, theme.accent, "circle", key="growth"))
        h, relation = (result.margin_vc, "≤") if result.margin_vc is not None else (result.vc, "=")
        if h is not None and h <= sizes[-1]:
            drawing.reference_line(theme.muted, x=h)
            drawing.text((h, 1.5), f"h {relation} {h:g}", anchor=(0.5, 1), bold=True, background=True)
        if not result.count(LabellingVerdict.PENDING):
            drawing.markers([(count, result.count(*SEPARATED))], here)
        self.counts.set_legend(entries)
        step = 1 + len(sizes) // 8
        self.counts.set_ticks("bottom", [(size, str(size)) for size in sizes[step - 1 :: step].tolist()])
        self.counts.set_ticks(
            "left", [(np.log10(2.0**size), str(2**size)) for size in sizes[step - 1 :: step].tolist()]
        )
        self.counts.fit_view(y=(1.4, None))


VIEW = ShatteringView
