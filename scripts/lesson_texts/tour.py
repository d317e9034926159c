"""From the widest margin to slack, kernels, many classes, probabilities and regression."""

from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.document.lesson import Step
from svmlab.engine.labs import LABS

from . import PLAIN

_LINES = PLAIN | {"margins", "support", "errors"}
_APART = from_example("blobs", 24, kernel="linear", hard_margin=True)
_OVERLAPPING = from_example("overlap", 30, 0.7, seed=1, kernel="linear", C=1)
_MOONS = from_example("moons", 100, 0.4, gamma=1, C=10)
_EIGHT = from_example("eight", 120)
_FIVE = _EIGHT.labels < 5
_SLOPE = [(-2, -1), (-1.5, -0.6), (-1, -0.55), (-0.5, -0.1), (0, -0.1), (0.5, 0.35), (1, 0.45), (1.5, 0.7), (2, 1)]

STEPS = (
    Step(
        "A line with room to spare",
        r"A support vector machine computes $f(x) = w \cdot x + b$, and predicts a class by its sign. Of all the lines "
        "that separate these points, it takes the one with the widest empty strip about it: the margin. "
        "Drag a ringed point, and the line follows.",
        _APART,
        layers=_LINES | {"weights"},
    ),
    Step(
        "Can you beat it?",
        "Drag the square handles to place a line of your own. Its margin is the distance to the nearest point on one "
        "side, plus that on the other.",
        _APART,
        "margin",
        controls=("reveal",),
        question="Where does the best line lie, between the two shaded hulls?",
        answer="It is the perpendicular bisector of the shortest segment between them, which is 1.38 long. "
        "Reveal the optimum.",
    ),
    Step(
        "Support vectors",
        r"The solution is a weighted sum of the points: $w = \sum \alpha_i y_i x_i$, with labels $y_i = {\pm 1}$. "
        r"Only the ringed points have $\alpha_i > 0$. They are the support vectors: here 2 of 24.",
        _APART,
        question="What happens to the line if you delete all the other points?",
        answer="Nothing. The others can also move as they like, so long as they keep to their own side of the margin.",
    ),
    Step(
        "Slack",
        r"No line separates these classes. So a point may cross its margin by a slack $\xi_i$, at a price $C$: we "
        r"minimise $\frac{1}{2} \Vert w \Vert^2 + C \sum \xi_i$. The margin is $2/\Vert w \Vert$ wide.",
        _OVERLAPPING,
        controls=("C",),
        layers=_LINES | {"slack"},
        question="Slack gets cheaper at $C = 0.1$. Does the margin widen or narrow?",
        answer="It widens, from 1.2 to 2.2, and more points fall inside it.",
    ),
    Step(
        "Support vectors off the margin",
        r"Solid rings are free support vectors, with $0 < \alpha < C$: these 3 lie exactly on the margin. Dashed rings "
        r"are bound ones, with $\alpha = C$: there are 7. Point at one to read its numbers.",
        _OVERLAPPING,
        controls=("C",),
        layers=_LINES | {"slack"},
        question="Why are some support vectors not on the margin?",
        answer=r"A point pushes the margin back with a force $\alpha$, and $C$ caps that force. A point with slack is "
        "pushing as hard as it may, and losing. It still shapes the line, so it is a support vector.",
    ),
    Step(
        "When C does nothing",
        "These classes can be separated. Raise $C$ as far as it goes, and the line stays put, with a margin of 1.38.",
        _APART.with_settings(hard_margin=False),
        controls=("C",),
        question="Why does $C$ do nothing here? How low must it go to matter?",
        answer=r"$C$ only caps each $\alpha$, and the largest is 1.06. Above that no point has slack, so the price of "
        "slack does not matter. Below it the cap takes hold, and the margin widens.",
    ),
    Step(
        "A kernel bends the boundary",
        r"Put a kernel in the place of each dot product, and $f(x) = \sum \alpha_i y_i K(x, x_i) + b$ can curve. The "
        r"Gaussian kernel $e^{-\gamma \Vert x - x_i \Vert^2}$ centres a basis function on each support vector. "
        r"A larger $\gamma$ narrows it.",
        _MOONS,
        controls=("kernel", "gamma", "C"),
        question=r"At $\gamma = 100$ no training point is misclassified. Is that a better model?",
        answer="No, it has overfitted: its test error rises from 8.9% to 25.4%.",
    ),
    Step(
        "More than two classes",
        "An SVM separates two classes. For 3, train a binary classifier for each pair and let them vote: in the "
        "hatched triangle the votes tie. Or train one for each class against the rest, and take the largest $f$. "
        "Click a row to see one classifier alone.",
        LABS["multiclass"].example(),
        "multiclass",
        controls=("multiclass",),
        layers=PLAIN,
        question="How many classifiers does each method need for $k$ classes?",
        answer="Pairs need $k(k - 1)/2$, each trained on two classes only. Against the rest needs $k$.",
    ),
    Step(
        "Output codes",
        "Or let each classifier split the classes into two groups. Each column of signs is then a class's codeword, "
        "and the one that matches the most signs of $f$ wins. With 5 classes and 15 classifiers, any two codewords "
        "here differ in 8 places.",
        from_points(_EIGHT.points[_FIVE], _EIGHT.labels[_FIVE], multiclass="ecoc", gamma=1),
        "multiclass",
        controls=("multiclass",),
        layers=PLAIN,
        question="How many classifiers can be wrong about a point, with its class still sure to win?",
        answer="3: fewer than half of the places in which two codewords differ.",
    ),
    Step(
        "Probabilities",
        "The value of $f$ is not a probability. Platt's method fits a sigmoid of $f$ to the scores of held-out points "
        "(left). If it is well calibrated, the predicted probabilities match the frequencies in a test set, along the "
        "diagonal (right).",
        from_example("overlap", 200, gamma=0.3, C=1),
        "calibration",
        controls=("gamma", "C"),
        layers=PLAIN,
        question="Why not fit the sigmoid to the training scores?",
        answer="The model was fitted to those very points, so their scores are optimistically biased, and the sigmoid "
        "would tend to be overconfident.",
    ),
    Step(
        "Regression in a tube",
        r"To predict a number, forgive every error under $\varepsilon$, and charge $|y - f(x)| - \varepsilon$ for the "
        "rest. Points inside the tube cost nothing and drop out: only 16 of 60 are support vectors.",
        from_example("sinc", noise=0.3, epsilon=0.4, gamma=1, C=3),
        controls=("epsilon", "C", "gamma"),
        layers=_LINES | {"slack"},
        question=r"What does a thinner tube, $\varepsilon = 0.1$, do to that count?",
        answer="It rises to 46. Least squares, which forgives nothing, uses every point.",
    ),
    Step(
        "What flat means",
        r"Many lines keep these points in the tube. Regression takes the flattest: the one with the least "
        r"$\Vert w \Vert$. For a line that is the least slope, here 0.35, where least squares has 0.48.",
        from_points(_SLOPE, [0] * len(_SLOPE), task="regress", kernel="linear", C=1000, epsilon=0.3),
        controls=("epsilon",),
        question="Why prefer a flat function, and what does a wider tube do to it?",
        answer=r"A flat $f$ changes little when $x$ is a little off. At $\varepsilon = 0.6$ "
        r"the slope is 0.2. From $\varepsilon = 1$ on, $f$ is a constant.",
    ),
    Step(
        "In practice, scale first",
        "Here the feature $x_2$ has tiny values, so the kernel hardly sees it, and 25% of the training points are "
        r"misclassified. Scale first, then choose $C$ and $\gamma$ by cross-validation, with a well-tested solver.",
        from_points(_MOONS.points * (1, 0.02), _MOONS.labels),
        controls=("scale", "gamma", "C"),
        layers=PLAIN | {"errors"},
        question="Choose Standardise. What changes?",
        answer="Both features count, the boundary follows the moons, and the training error falls to 7%.",
    ),
)
