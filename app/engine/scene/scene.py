"""Everything that the canvas draws of a model, as one frozen result."""

from dataclasses import dataclass, field

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.errors import Remedy
from ..document.document import Document
from ..solvers import SOLVERS
from ..svm.fit import Fit
from .bayes_boundary import BayesBoundary
from .field import NO_LINES, Regions, Viewport
from .marks import Curves, WeightArrow
from .point_roles import PointRoles
from .projection import Projection
from .readout import Reading
from .score import Score

PROJECTION = "projection"  # the layer that replaces the slice through a model of many columns


@dataclass(frozen=True)
class SceneRequest:
    """What to draw of which document, and how finely."""

    document: Document
    view: Viewport
    layers: frozenset[str] = frozenset()
    classifier: int | None = None  # show this binary classifier of a multiclass model alone
    quick: bool = False  # a coarse grid will do
    sigmoids: Floats | None = field(default=None, compare=False)  # the latest calibration
    min_cell: float = 0.0  # in pixels: the grid need be no finer than this, since a drag is under way
    provisional: bool = False  # an approximate model will do, since a slider is moving

    @property
    def is_projected(self) -> bool:
        """Whether the rows are placed by their decision values, and not by two of their columns."""
        return PROJECTION in self.layers and self.document.is_slice and self.classifier is None


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene:
    """A fit with all that is drawn of it, or the reason why there is none."""

    request: SceneRequest
    fit: Fit | None = None
    message: str = ""  # why there is no fit
    remedy: Remedy | None = None
    conflicting_rows: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.int64))  # rows that show why
    unfinished: bool = False  # the fit is not the document's model: the solver is still at work, or it is provisional
    provisional: bool = False  # the fit is of merged points, and the exact one has not been started
    coarse: bool = False
    classifier: int | None = None
    regions: Regions | None = None
    ties: Bools | None = None
    probability_lines: dict[float, Floats] | None = None
    probability_labels: tuple[tuple[float, Floats], ...] = ()
    curves: Curves | None = None
    roles: PointRoles | None = None
    slacks: Floats = field(default_factory=lambda: NO_LINES)
    arrow: WeightArrow | None = None
    projection: Projection | None = None  # the regions and the curves are then in its coordinates
    graph: Floats | None = None  # of f for a binary classifier of one feature, and of f/ρ for a one-class model
    bayes: BayesBoundary | None = None
    equation: str = ""  # of a linear model
    score: Score | None = None  # on held-out rows
    readings: tuple[Reading, ...] = ()
    status: str = ""

    @property
    def is_binary(self) -> bool:
        return self.fit is not None and (self.classifier is not None or len(self.fit.model.code) == 1)

    @property
    def wants_calibration(self) -> bool:
        document = self.request.document
        return document.settings.probability and document.settings.task.is_classification and document.loaded is None

    @property
    def has_alphas(self) -> bool:
        return not SOLVERS[self.request.document.settings.solver].online
