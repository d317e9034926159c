"""Risk, the VC dimension, structural risk minimisation, and what the margin has to do with them."""

import numpy as np

from svmlab.engine.document.create import from_example
from svmlab.engine.document.document import Document
from svmlab.engine.document.goal import Condition
from svmlab.engine.document.saved_view import SavedView
from svmlab.engine.labs import LABS
from svmlab.engine.labs.capacity.shattering_presets import PRESETS

from . import MARGINS, PLAIN, Then, lab, step

_SETS = {preset.title: preset.document() for preset in PRESETS}
_CIRCLES = from_example("circles", 140, 0.32)
_SEPARABLE = from_example("blobs", 24, kernel="linear", hard_margin=True)


def _moved(document: Document, row: int, place: tuple[float, float]) -> Document:
    return document.moved(np.array([row]), np.array([place]))


STEPS = (
    step(
        "Empirical risk and true risk",
        "The empirical risk is the training error, and the true risk is the expected error on new points. For models "
        "fitted to samples of 50 points, they average 1% and 12%.",
        _CIRCLES,
        lab("risk-bound", "refitted", {"page": "resample", "N": 50, "degree": 4}),
        Then(view={"shown_plot": "fixed"}),
        question="Is the empirical risk also too low for a model that is fixed before the sample is drawn?",
        answer="No, it is scattered about the true risk. The bias comes from choosing the function that suits the "
        "sample best, and it grows with the capacity of the family.",
    ),
    step(
        "Shattering",
        "A family of classifiers shatters $n$ points if it can produce all $2^n$ labellings of them. Lines shatter "
        "these 3 points. The VC dimension $h$ is the size of the largest set that is shattered.",
        _SETS["Triangle"],
        lab("shattering", "labellings", {"family": "lines", "labelling": 2}),
        controls=("labelling",),
        plays=True,
    ),
    step(
        "Some set, not every set",
        "On collinear points, lines produce only 6 of the 8 labellings: no line separates the middle point from both "
        "ends. This does not lower $h$, since one shattered set is enough.",
        _SETS["Collinear"],
        lab("shattering", "labellings", {"family": "lines", "labelling": 3}),
        Then(document=_moved(_SETS["Collinear"], 1, (-0.3, 0.45))),
        controls=("labelling",),
        goal=(Condition("separable", "=", 8, "lab", "Separable labellings"),),
        question="How far must the middle point move before lines shatter the set?",
        answer="Any distance off the line is enough. The margins may be narrow, but shattering does not require a "
        "margin.",
    ),
    step(
        "Four points are too many",
        "Lines produce 14 of these 16 labellings. With one point as the origin, hyperplanes shatter a set if and only "
        "if the vectors to the other points are linearly independent.",
        _SETS["Square"],
        lab("shattering", "labellings", {"family": "lines", "labelling": 6}),
        Then(document=_moved(_SETS["Square"], 2, (-0.5, -0.5)), options={"labelling": 5}),
        controls=("labelling",),
        question="Can lines shatter some other arrangement of four points?",
        answer="No. This one also gives 14. Shattering needs 3 independent vectors, and the plane has only 2. In $d$ "
        "dimensions, hyperplanes have $h = d + 1$.",
    ),
    step(
        "Richer families",
        "A conic is a hyperplane in the features $x_1, x_2, x_1^2, x_1 x_2, x_2^2$, so conics have a VC dimension of "
        "6. They produce 126 of the 128 labellings of these 7 points.",
        _SETS["Seven for conics"],
        lab("shattering", "labellings", {"family": "polynomial", "degree": 2, "labelling": 45}),
        Then(options={"family": "gaussian"}),
        controls=("family", "labelling"),
        question="How many points can the Gaussian kernel shatter?",
        answer="These, and any other set of distinct points, since each point can have its own basis function. Its VC "
        "dimension is infinite.",
    ),
    step(
        "A bound on the true risk",
        "With high probability, the true risk $R$ is at most the empirical risk plus a confidence term in $h$ and the "
        "sample size $N$. For conics on these 140 points the bound is 0.53, and $R$ is about 0.07.",
        _CIRCLES,
        lab("risk-bound", "degrees"),
        Then(options={"N": 20}),
        controls=("N",),
        question="What does the bound guarantee at $N = 20$?",
        answer="Nothing. The lowest bound is 1.04, and an error rate cannot exceed $1$, so the bound is vacuous.",
    ),
    step(
        "Structural risk minimisation",
        "Order the families by capacity, and choose the one with the lowest bound. On 500 points that is degree 2, "
        "with a bound of 0.34. Lines underfit, and higher degrees have a larger confidence term.",
        _CIRCLES,
        lab("risk-bound", "degrees", {"N": 500}, hidden_curves=frozenset({"true"})),
        Then(view={"hidden_curves": frozenset()}),
        controls=("N",),
        question="Can such a loose bound choose well?",
        answer="Here it does. No degree has a lower true risk than degree 2, at about 0.07.",
    ),
    step(
        "The width of the margin",
        r"Scale $w$ and $b$ so that the nearest points have $y_i (w \cdot x_i + b) = 1$. Then $f$ changes by $2$ "
        r"across the margin, so its width is $2 / \Vert w \Vert$: here 1.38. The shortest $w$ gives the widest margin.",
        _SEPARABLE,
        SavedView(layers=MARGINS | {"weights"}),
        Then(
            document=_moved(_SEPARABLE, int(np.flatnonzero(_SEPARABLE.labels == 0)[0]), (1.2, 0.6)),
            view={"zoom": (-2.2, 2.4, -2.2, 1.8)},  # with room for the banner
        ),
        controls=("hard_margin",),
        question="What if a point is moved into the middle of the other class?",
        answer="No line separates the classes, so the hard-margin problem has no solution. This is why the soft margin "
        "allows slack.",
    ),
    step(
        "A margin limits capacity",
        r"The Gaussian kernel produces all 64 labellings of these 6 points. But with a margin of at least $M$, inside "
        r"a sphere of diameter $D$ in feature space, $h \leq \lceil D^2/M^2 \rceil + 1$.",
        _SETS["Six for conics"],
        lab("shattering", "labellings", {"family": "gaussian", "gamma": 1.0, "labelling": 33}),
        Then(options={"least_margin": 1.0}),
        controls=("least_margin", "labelling"),
        question="How many labellings remain if we require $M = 1$?",
        answer="Only 14. The diameter is 1.80, so $h$ is at most 5. For an SVM this is a heuristic, since its margin "
        "depends on the data and is not fixed in advance.",
    ),
    step(
        "The support vector bound",
        "Leaving out a point that is not a support vector changes nothing, so it is still classified correctly. Hence "
        "the leave-one-out errors, here 1, are at most the support vectors, here 13 of 160.",
        LABS["svm-bounds"].example(),
        lab(
            "svm-bounds",
            "bounds",
            {"sweep": "gamma"},
            layers=PLAIN | {"support"},
            hidden_curves=frozenset({"radius-margin", "cross-validation"}),
        ),
        controls=("gamma",),
        question="Is the true risk of this model at most the fraction of support vectors?",
        answer="Not necessarily. The bound is on averages: the expected error with $m - 1$ training points is at most "
        "the expected fraction of support vectors among $m$.",
    ),
    step(
        "Model selection",
        r"In practice $C$ and $\gamma$ are chosen by cross-validation. Each cell of the grid is one choice, scored on "
        "held-out points. The best, marked with a star, has an error of 6.7%.",
        from_example("moons", 120, 0.4, gamma=1, C=1),
        lab("model-selection", "grid", layers=PLAIN),
        Then(settings={"C": 3.0, "gamma": 0.3}, view={"lab": None, "shown_plot": None}),
        question="Is the best cross-validated error the error to expect on new points?",
        answer="No. It is the lowest of many noisy estimates, so it is optimistically biased. This is the chosen "
        "model, and its test error is 8.0%.",
    ),
)
