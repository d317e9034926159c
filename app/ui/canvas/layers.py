"""The layers that the canvas can show, and the kinds of model that each applies to."""

from collections.abc import Callable
from dataclasses import dataclass

from ...engine.document.document import Document
from ...engine.scene.bayes_boundary import has_bayes_boundary
from ...engine.scene.scene import PROJECTION
from ..view_state import CanvasStyle
from .model_drawing import differs_from_least_squares
from .point_marks import MOST_NUMBERED


def _is_classification(document: Document) -> bool:
    return document.settings.task.is_classification


def _has_support_vectors(document: Document) -> bool:
    return document.settings.loss_function.has_support_vectors


@dataclass(frozen=True)
class Layer:
    """Something that the user can show or hide on the canvas."""

    name: str
    title: str
    help: str
    applies: Callable[[Document], bool] = lambda document: True
    needs_training: bool = False  # it shows what only training computes, which a loaded model lacks
    needs_binary_model: bool = False  # it belongs to one decision function, and a multiclass model has several
    needs_plane: bool = False  # it is drawn over two columns, and not in a projection
    draws_regions: bool = False

    def is_offered(self, document: Document, style: CanvasStyle) -> bool:
        """Whether it can draw anything for this kind of model."""
        is_multiclass = _is_multiclass(document) and style.classifier is None
        unavailable = (self.needs_training and document.loaded is not None) or (
            self.needs_binary_model and is_multiclass
        )
        return self.applies(document) and not unavailable

    def suits_projection(self, document: Document) -> bool:
        """The projection of a multiclass model has no regions, since a place in it does not decide the class."""
        return not (self.needs_plane or (self.draws_regions and _is_multiclass(document)))

    def is_replaced(self, document: Document, style: CanvasStyle) -> bool:
        """Whether the tint and the contours of the probabilities are drawn in its place."""
        calibrated = _is_classification(document) and document.settings.probability and style.classifier is None
        return calibrated and self.name in ("shading", "margins")


def _is_multiclass(document: Document) -> bool:
    count = document.classes_present if document.loaded is None else len(document.loaded.classes)
    return _is_classification(document) and count > 2


def _can_calibrate(document: Document) -> bool:
    return _is_classification(document) and (document.loaded is None or document.loaded.sigmoids is not None)


def _has_direction(document: Document) -> bool:
    return (
        _is_classification(document)
        and document.settings.has_linear_kernel
        and document.inputs == document.axes
        and not document.on_line
    )


LAYERS = (
    Layer(
        "shading",
        "Shading",
        "Shade each region by its predicted class. With two classes, the shade deepens away from the boundary.",
        applies=lambda d: _is_classification(d) or _has_support_vectors(d),
        draws_regions=True,
    ),
    Layer(
        "boundary",
        "Boundary",
        "The decision boundary, or the regression function, with its equation if it is linear.",
        draws_regions=True,
    ),
    Layer(
        "margins",
        "Margins",
        "Where f = ±1, or in regression the edges of the tube.",
        applies=lambda d: _has_support_vectors(d) and not d.settings.task.is_novelty,
        needs_binary_model=True,
    ),
    Layer(
        "support",
        "Support vectors",
        "Circle the points with α > 0. The larger α is, the larger the circle.",
        applies=_has_support_vectors,
        needs_training=True,
    ),
    Layer(
        "coefficients",
        "Coefficients",
        "Circle each point according to the magnitude of its coefficient.",
        applies=lambda d: not _has_support_vectors(d),
        needs_training=True,
    ),
    Layer(
        "slack",
        "Slack",
        "Join each point that has slack to the margin of its class, the tube, or the region of inliers.",
        applies=lambda d: _has_support_vectors(d) and (not d.is_slice),
        needs_training=True,
        needs_binary_model=True,
    ),
    Layer(
        "errors", "Errors", "Mark the misclassified training points.", applies=_is_classification, needs_training=True
    ),
    Layer(
        "weights",
        "w",
        "The weight vector w, which is normal to the boundary. The margin width is 2/‖w‖.",
        applies=_has_direction,
        needs_binary_model=True,
    ),
    Layer(
        "ties", "Ties", "Hatch the regions in which several classes tie.", applies=_is_multiclass, draws_regions=True
    ),
    Layer(
        "probability",
        "Probability",
        "Calibrate the model, and shade by probability. Exported models then give probabilities too.",
        applies=_can_calibrate,
    ),
    Layer(
        "least_squares",
        "Least squares",
        "The least-squares fit, for comparison.",
        applies=differs_from_least_squares,
        needs_training=True,
        needs_plane=True,
    ),
    Layer(
        "bayes",
        "Bayes",
        "The Bayes decision boundary: the best possible one for the distribution that this example is drawn from.",
        applies=has_bayes_boundary,
    ),
    Layer(
        "grid",
        "Grid",
        "Show a grid, and snap points to it when you add or move them. Hold Alt to place a point freely.",
        needs_plane=True,
    ),
    Layer(
        "numbers",
        "Numbers",
        "Label each point with its row number, as in the table.",
        applies=lambda d: len(d) <= MOST_NUMBERED,
    ),
    Layer(
        PROJECTION,
        "All columns",
        "Place each row by the model's decision values, which use all the columns, instead of drawing a slice.",
        applies=lambda d: d.is_slice,
    ),
)
