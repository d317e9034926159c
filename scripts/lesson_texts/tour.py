"""From the maximum margin to slack, kernels, several classes, probabilities, evaluation, regression and novelty."""

import numpy as np

from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.document.goal import Condition
from svmlab.engine.document.saved_view import SavedView
from svmlab.engine.labs import LABS

from . import MARGINS, PLAIN, Then, lab, step

_SEPARABLE = from_example("blobs", 24, kernel="linear", hard_margin=True)
_SUPPORT_ROWS = [4, 15]
_EXERCISE = from_points([(0, 0), (2, 2), (2, 0), (3, 0)], [0, 0, 1, 1], kernel="linear", hard_margin=True)
_ON_A_GRID = {"layers": MARGINS | {"grid", "numbers"}, "zoom": (-0.7, 3.7, -0.7, 2.7)}
_OVERLAPPING = from_example("overlap", 30, 0.7, seed=1, kernel="linear", C=1)
_WITH_SLACK = SavedView(layers=MARGINS | {"slack"}, zoom=(-3.0, 2.0, -1.9, 1.9))  # with room for the equation
_MOONS = from_example("moons", 100, 0.4, gamma=1, C=10)
_HEAVY_ROW = 14
_CLUSTERS = from_example("clusters")
_EIGHT = from_example("eight", 120)
_FIVE = _EIGHT.labels < 5
_SLOPE = [(-2, -1), (-1.5, -0.6), (-1, -0.55), (-0.5, -0.1), (0, -0.1), (0.5, 0.35), (1, 0.45), (1.5, 0.7), (2, 1)]

STEPS = (
    step(
        "The maximum margin",
        r"A support vector machine (SVM) predicts the class of $x$ by the sign of $f(x) = w \cdot x + b$. It chooses "
        "the separating line with the widest margin: the empty strip between the dashed lines.",
        _SEPARABLE,
        SavedView(layers=MARGINS | {"weights"}),
    ),
    step(
        "Place a line of your own",
        "Drag the square handles to move the line. Its margin is the distance to the nearest point of one class, plus "
        "the distance to the nearest point of the other.",
        _SEPARABLE,
        lab("margin", "distances"),
        Then(options={"reveal": True}),
        question="Where is the line with the widest margin?",
        answer="It is the perpendicular bisector of the shortest segment between the two convex hulls. The length of "
        "that segment, 1.38, is the margin.",
    ),
    step(
        "Support vectors",
        r"The solution is $w = \sum_i \alpha_i y_i x_i$, with labels $y_i = {\pm 1}$ and multipliers "
        r"$\alpha_i \geq 0$. The circled points have $\alpha_i > 0$, and are called support vectors: here 2 of 24.",
        _SEPARABLE,
        SavedView(zoom=(-2.2, 2.4, -1.3, 2.1)),
        Then(document=_SEPARABLE.removed(np.delete(np.arange(len(_SEPARABLE)), _SUPPORT_ROWS))),
        question="What happens to the boundary if all the other points are deleted?",
        answer="Nothing. The support vectors alone determine the boundary and the margin.",
    ),
    step(
        "An exercise",
        r"Class A has the label $y = {-1}$, and class B has $y = {+1}$. Find the shortest $w$, and a $b$, such that "
        r"$y_i (w \cdot x_i + b) \geq 1$ at every point.",
        _EXERCISE,
        SavedView(solution_hidden=True, **_ON_A_GRID),
        Then(view={"solution_hidden": False}),
        question="What is the boundary, and which points are support vectors?",
        answer=r"The boundary is $x_1 - x_2 - 1 = 0$, with a margin of $\sqrt{2}$. Points 1, 2 and 3 are support "
        "vectors.",
    ),
    step(
        "The worked solution",
        r"The Karush–Kuhn–Tucker (KKT) conditions hold at the optimum: a point with $\alpha_i > 0$ lies on the margin, "
        r"where $y_i f(x_i) = 1$. Point 4 lies outside it, so its $\alpha$ is zero.",
        _EXERCISE,
        lab("solution", "answer", **_ON_A_GRID),
        Then(view={"shown_plot": "derivation"}),
        question=r"How do $w$ and $b$ follow from the multipliers $\alpha_i$?",
        answer=r"The sum $\sum_i \alpha_i y_i x_i$ gives $w = (1, {-1})$. Then $y_i f(x_i) = 1$ at any support vector "
        "gives $b = {-1}$.",
    ),
    step(
        "The soft margin",
        r"No line separates these classes, so a point may violate its margin by a slack $\xi_i$. The SVM minimises "
        r"$\frac{1}{2} \Vert w \Vert^2 + C \sum_i \xi_i$, where $C$ is the cost of slack.",
        _OVERLAPPING,
        _WITH_SLACK,
        Then(settings={"C": 0.1}),
        controls=("C",),
        question="If the cost falls from $C = 1$ to $C = 0.1$, does the margin widen or narrow?",
        answer="It widens from 1.2 to 2.2. Slack is cheaper, so more points lie inside the margin.",
    ),
    step(
        "Free and bound support vectors",
        r"The 3 free support vectors (solid circles) have $0 < \alpha < C$, and lie exactly on the margin. The 7 bound "
        r"ones (dashed circles) have $\alpha = C$.",
        _OVERLAPPING,
        _WITH_SLACK,
        controls=("C",),
        question="Why are the bound support vectors not on the margin?",
        answer=r"A point's influence $\alpha$ is limited to $C$. Where that is too little to move the margin past the "
        "point, it is left with slack. It still contributes to $w$.",
    ),
    step(
        "When C has no effect",
        "These classes are linearly separable. Here $C = 10$ and the margin is 1.38, and any larger $C$ gives the same "
        "solution.",
        _SEPARABLE.with_settings(hard_margin=False, C=10),
        SavedView(layers=MARGINS | {"slack"}),
        Then(settings={"C": 0.1}),
        controls=("C",),
        question="How small must $C$ be to change the solution?",
        answer=r"$C$ is only an upper bound on each $\alpha$, so it must be below the largest, 1.06. At $C = 0.1$ the "
        "margin has widened to 2.6.",
    ),
    step(
        "Weighted points",
        r"A weight $s_i$ multiplies a point's cost, so its $\alpha$ may reach $s_i C$. The area of a point shows its "
        "weight. The Weight tool (key W) doubles it at each click.",
        _OVERLAPPING,
        _WITH_SLACK.changed(layers=MARGINS | {"errors"}),
        Then(document=_OVERLAPPING.reweighted(np.array([_HEAVY_ROW]), 8.0)),
        question="What happens if a misclassified point gets the weight $s = 8$?",
        answer="It counts as 8 copies of itself. The boundary moves until that point is classified correctly, at the "
        "expense of lighter ones.",
    ),
    step(
        "ν in place of C",
        r"$\nu$ can take the place of $C$. It is at least the share of margin errors, and at most the share of support "
        r"vectors. At $\nu = 0.3$ those are 23% and 33%.",
        _OVERLAPPING.with_settings(nu=0.3),
        _WITH_SLACK,
        Then(settings={"nu": 0.6}),
        controls=("nu",),
        question=r"Does $\nu = 0.6$ correspond to a larger or a smaller $C$?",
        answer="A smaller one: it falls from 1.3 to 0.093. The margin widens until it holds about that share of the "
        "points: 57% are margin errors, and 63% are support vectors.",
    ),
    step(
        "The Gaussian kernel",
        r"With a kernel $K$, the function $f(x) = \sum_i \alpha_i y_i K(x, x_i) + b$ can be nonlinear. The Gaussian "
        r"kernel is $K(x, x_i) = \exp(-\gamma \Vert x - x_i \Vert^2)$, here with $\gamma = 1$.",
        _MOONS,
        SavedView(layers=PLAIN | {"errors"}),
        Then(settings={"gamma": 100}),
        controls=("kernel", "gamma", "C"),
        question=r"At $\gamma = 100$ the training error is zero. Is that a better model?",
        answer="No, it overfits. Each point has a narrow basis function of its own, and the test error rises from 8.9% "
        "to 25.4%.",
    ),
    step(
        "The Bayes boundary",
        "These points come from a known distribution, so its Bayes boundary can be drawn. No classifier has a lower "
        "expected error.",
        _MOONS.with_settings(gamma=100),
        SavedView(layers=PLAIN | {"bayes"}),
        Then(settings={"gamma": 0.5}),
        controls=("gamma", "C"),
        goal=(Condition("test_error", "<", 0.1), Condition("support_vectors", "<=", 25)),
        question=r"Which $\gamma$ and $C$ meet the goal?",
        answer=r"For example $\gamma = 0.5$ and $C = 10$. Where there is data, the boundary is now close to the Bayes "
        "boundary. The test error is 9.0%, with 22 support vectors.",
    ),
    step(
        "More than two classes",
        "One-vs-one trains a binary classifier for each pair of classes, and predicts the class with the most votes. "
        "In the hatched triangle, the 3 classes tie.",
        LABS["multiclass"].example(),
        lab("multiclass", "boundaries", layers=PLAIN),
        Then(settings={"multiclass": "ovr"}),
        controls=("multiclass",),
        question="One-vs-one needs $k(k - 1)/2$ classifiers for $k$ classes. Can we manage with $k$?",
        answer="Yes. One-vs-rest trains each class against all the others. In the hatched regions no classifier, or "
        "more than one, is positive, and the largest $f$ decides.",
    ),
    step(
        "Error-correcting output codes",
        "Each row is a binary classifier that splits the classes into two groups, and each column is the codeword of "
        "a class. The nearest codeword wins. Any two differ in 8 of the 15 rows.",
        from_points(_EIGHT.points[_FIVE], _EIGHT.labels[_FIVE], multiclass="ecoc", gamma=1),
        lab("multiclass", "code", layers=PLAIN),
        question="How many classifiers can be wrong while the true class is still certain to win?",
        answer="Up to 3: fewer than half of the distance between two codewords.",
    ),
    step(
        "Probabilities",
        "The decision value $f$ is not a probability. Platt scaling fits a sigmoid of $f$ to held-out points. Its "
        "probabilities are close to the frequencies in a test set.",
        LABS["calibration"].example(),
        lab("calibration", "sigmoids", layers=PLAIN, hidden_curves=frozenset({"training"})),
        Then(view={"hidden_curves": frozenset()}),
        question="Why not fit the sigmoid to the training points?",
        answer="Their decision values are optimistically biased, so that sigmoid (dashed) is too steep. It is "
        "overconfident, and the test log loss rises from 0.61 to 0.78.",
    ),
    step(
        "Accuracy can mislead",
        "Class B is rare. The cross-validated accuracy is 95%, but the confusion matrix shows that only 10 of its 16 "
        "points are found.",
        from_example("imbalanced", kernel="linear", C=1),
        lab("evaluation", "confusion", layers=PLAIN),
        Then(settings={"threshold": -1.5}),
        question="How can we find more of class B without training again?",
        answer=r"Lower the threshold, and predict B where $f \geq {-1.5}$. That finds 15 of the 16, but the false "
        "positives rise from 2 to 21.",
    ),
    step(
        "Support vector regression",
        r"The loss is $\max(0, |y - f(x)| - \varepsilon)$, so points inside a tube of half-width $\varepsilon$ cost "
        r"nothing. At $\varepsilon = 0.4$, only 16 of the 60 points are support vectors.",
        from_example("sinc", noise=0.3, epsilon=0.4, gamma=1, C=3),
        SavedView(layers=MARGINS | {"slack"}),
        Then(settings={"epsilon": 0.1}),
        controls=("epsilon", "C", "gamma"),
        question=r"How many support vectors are there at $\varepsilon = 0.1$?",
        answer="There are 46, since most points now lie on the edge of the tube or outside it.",
    ),
    step(
        "The flattest function",
        r"Many lines keep these points inside the tube. The SVM takes the flattest, with the smallest $\Vert w \Vert$. "
        "Its slope is 0.35, and the slope of the least-squares line is 0.48.",
        from_points(_SLOPE, [0] * len(_SLOPE), task="regress", kernel="linear", C=1000, epsilon=0.3),
        SavedView(),
        Then(settings={"epsilon": 0.6}),
        controls=("epsilon",),
        question=r"What does a wider tube, $\varepsilon = 0.6$, do to the slope?",
        answer="It falls to 0.2. A flatter function is less sensitive to noise in $x$.",
    ),
    step(
        "Novelty detection",
        r"Without labels, the one-class SVM finds a region that holds most of the points. At most a share $\nu$ lie "
        r"outside it. At $\nu = 0.1$ there are 8 outliers among the 140 points.",
        _CLUSTERS,
        SavedView(layers=MARGINS),
        Then(settings={"nu": 0.4}, view={"layers": PLAIN}),
        controls=("nu", "gamma"),
        question=r"What happens to the region at $\nu = 0.4$?",
        answer="It shrinks to where the points are densest, and falls into two parts. Now 38% of the points are "
        "outliers.",
    ),
    step(
        "False alarms",
        r"$\nu$ bounds the outliers among the training points only. Here $\nu = 0.1$ and $\gamma = 0.5$, and 10% of "
        "new points from the same distribution fall outside the region.",
        _CLUSTERS,
        SavedView(layers=MARGINS),
        Then(settings={"gamma": 10}, view={"layers": PLAIN}),
        controls=("gamma", "nu"),
        question=r"At $\gamma = 10$, does the share of new points outside the region stay near $\nu$?",
        answer="No, it rises to 45%. The region overfits: 49% of the training points are support vectors, and most of "
        "those lie exactly on its boundary.",
    ),
    step(
        "Scale the features first",
        "The values of $x_2$ are much smaller than those of $x_1$, so the kernel almost ignores $x_2$. The training "
        "error is 25%.",
        from_points(_MOONS.points * (1, 0.02), _MOONS.labels),
        SavedView(layers=PLAIN | {"errors"}),
        Then(settings={"scale": "standard"}),
        controls=("scale", "gamma", "C"),
        question="What changes if each feature is standardised?",
        answer=r"Both features count, and the training error falls to 7%. In practice, scale first, and then choose "
        r"$C$ and $\gamma$ by cross-validation.",
    ),
)
