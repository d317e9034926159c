"""Feature spaces, what makes a kernel, other kernel methods, and data that is not vectors."""

from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.document.goal import Condition
from svmlab.engine.document.saved_view import SavedView
from svmlab.engine.labs import LABS
from svmlab.engine.labs.kernels.feature_space import PARABOLA, PARABOLOID

from . import MARGINS, PLAIN, Then, lab, step

_ON_A_LINE = from_points([(-2, 0), (-1, 0), (1, 0), (2, 0)], [1, 0, 0, 1], kernel="linear").with_columns((0, 0), False)
_QUADRATIC = "(1 + a·b)^2"
_CIRCLES = from_example("circles", 110, 0.14, kernel="linear")
_XOR = from_example("xor", 40, 0.45)
_RINGS = LABS["kernel-methods"].example()

STEPS = (
    step(
        "One feature is not enough",
        "These points have a single feature, $x$. A linear classifier is a threshold on $x$, and no threshold "
        "separates the two outer points from the two inner ones.",
        _ON_A_LINE,
        SavedView(layers=PLAIN | {"grid"}, solution_hidden=True),
        Then(
            settings={"kernel": PARABOLA, "hard_margin": True},
            view={"lab": "feature-space", "solution_hidden": False, "layers": PLAIN},
        ),
        question="Which second feature would make the classes linearly separable?",
        answer=r"The square. After the feature map $\varphi(x) = (x, x^2)$ the points lie on a parabola, and a "
        "straight line separates them.",
    ),
    step(
        "The kernel trick",
        r"The SVM needs only dot products of mapped points, and a kernel $K(a, b) = \varphi(a) \cdot \varphi(b)$ "
        r"gives them directly. For $\varphi(x) = (1, \sqrt{2} x, x^2)$, it is $K(a, b) = (1 + ab)^2$.",
        _ON_A_LINE.with_settings(kernel=_QUADRATIC, hard_margin=True),
        lab("solution", "gram", layers=PLAIN | {"numbers"}, solution_hidden=True),
        Then(view={"shown_plot": "answer", "solution_hidden": False}),
        question="The Gram matrix holds $K$ for each pair of points. Is it enough to find $f$?",
        answer=r"Yes, with the labels. The solution is $f(x) = (2x^2 - 5)/3$, and $\varphi$ was never computed.",
    ),
    step(
        "Choose a kernel",
        "One class surrounds the other, and the linear SVM misclassifies 40% of the training points. A kernel can be "
        "typed as a formula in the dot product of two points $a$ and $b$.",
        _CIRCLES.with_settings(kernel="a·b"),
        SavedView(layers=PLAIN | {"errors"}),
        Then(settings={"kernel": _QUADRATIC}, view={"layers": MARGINS}),
        controls=("kernel", "C"),
        goal=(Condition("training_error", "=", 0), Condition("support_vectors", "<=", 12)),
        question="Which kernel meets the goal?",
        answer=r"The quadratic kernel $(1 + a \cdot b)^2$, whose boundaries include the circles. It needs 5 support "
        "vectors.",
    ),
    step(
        "A feature map in three dimensions",
        r"Map each point to $\varphi(x) = (x_1, x_2, x_1^2 + x_2^2)$. The outer ring rises above the inner one, "
        "and a plane separates the classes. On the canvas, that plane appears as a circle.",
        _CIRCLES.with_settings(kernel=PARABOLOID),
        lab("feature-space", None, {"lift": 0}, layers=MARGINS),
        controls=("lift",),
        plays=True,
        question="Could another plane give an elongated ellipse?",
        answer="No. The terms $x_1^2$ and $x_2^2$ share one weight, so the boundary is always a circle or a line.",
    ),
    step(
        "The XOR problem",
        r"No line separates these classes. The kernel $(a \cdot b)^2$ corresponds to the features "
        r"$(x_1^2, x_2^2, \sqrt{2} x_1 x_2)$, in which a plane does.",
        from_example("xor", 80, 0.35, kernel="poly(gamma=1, degree=2, coef0=0)"),
        lab("feature-space", None, {"lift": 0}, layers=MARGINS),
        controls=("lift",),
        plays=True,
        question="Which of these features does most to separate the classes?",
        answer="The product $x_1 x_2$, which has the largest weight. Its sign tells one diagonal from the other.",
    ),
    step(
        "Infinitely many features",
        "The feature space of the Gaussian kernel is infinite-dimensional, yet $K$ is cheap to compute. This "
        "projection keeps 45% of the variance, and its vertical axis is the direction of $w$.",
        from_example("moons", 80, 0.2, gamma=1),
        lab("feature-space", None, layers=MARGINS),
        controls=("gamma", "C"),
    ),
    step(
        "Distance in feature space",
        r"A kernel also gives distances: $\Vert \varphi(a) - \varphi(b) \Vert^2 = K(a, a) - 2K(a, b) + K(b, b)$. "
        "The points $a$ and $b$ are 1.80 apart on the canvas, and 1.27 apart under the Gaussian kernel.",
        _XOR,
        lab("kernel-builder", "gram", {"kernel": "exp(-||a-b||^2/2)", "ax": -0.5, "ay": -0.5, "bx": 1.0, "by": 0.5}),
        Then(options={"ax": -1.5, "ay": -1.5, "bx": 1.5, "by": 1.5}),
        question="How far apart can $a$ and $b$ be in feature space?",
        answer=r"The limit is $\sqrt{2}$, and here they are 1.41 apart. Every $\varphi(x)$ has length $1$, and "
        "distant points are almost orthogonal.",
    ),
    step(
        "Mercer's condition",
        "A symmetric function is a kernel if and only if all its Gram matrices are positive semi-definite. The "
        r"sigmoid $\tanh(a \cdot b + 1)$ fails: on these points it has an eigenvalue of −7.1.",
        _XOR,
        lab("kernel-builder", "eigenvalues", {"kernel": "tanh(a·b + 1)"}),
        question="If no eigenvalue were negative here, would that prove that it is a kernel?",
        answer="No, since other points might give one. A sample can disprove the condition, but cannot prove it.",
    ),
    step(
        "Building kernels",
        "Sums, products and positive multiples of kernels are kernels, and so is the exponential of a kernel. This is "
        "the product of a Gaussian and a linear kernel, and no eigenvalue is negative.",
        _XOR,
        lab("kernel-builder", "eigenvalues", {"kernel": "exp(-||a-b||^2) * (a·b)"}),
        Then(options={"kernel": "exp(-||a-b||^2) - a·b"}),
        controls=("kernel",),
        question="Is the difference of two kernels a kernel?",
        answer="Not in general. The difference of the same two kernels has negative eigenvalues.",
    ),
    step(
        "Kernel PCA",
        "Any method that needs only dot products can use a kernel. Ordinary principal component analysis (PCA) only "
        "rotates these points, so neither component separates the classes.",
        _RINGS,
        lab("kernel-methods", "linear-embedding", {"method": "pca"}),
        Then(view={"shown_plot": "embedding"}),
        controls=("gamma",),
        question="What does PCA find in the feature space of the Gaussian kernel?",
        answer="Its first component separates the classes, although PCA never sees the labels.",
    ),
    step(
        "Kernel nearest neighbours",
        "Nearest neighbours needs only distances. The distance under the Gaussian kernel (left) increases with the "
        "Euclidean distance (right), so the query has the same 5 neighbours.",
        _RINGS,
        lab("kernel-methods", "linear", {"method": "knn", "x": -1.0, "y": -0.7}),
        Then(settings={"kernel": "poly"}),
        controls=("kernel",),
        question="Does every kernel keep the Euclidean neighbours?",
        answer="No. The polynomial kernel stretches distances far from the origin, so it picks other neighbours.",
    ),
    step(
        "Kernel k-means",
        "Ordinary k-means (right) has straight boundaries, and ends with 70% of the points in a cluster of mostly "
        "their own class. Kernel k-means (left) works in feature space, and ends with 100%.",
        _RINGS,
        lab("kernel-methods", "linear", {"method": "kmeans", "step": 0}),
        controls=("step",),
        plays=True,
    ),
    step(
        "A kernel on strings",
        "The data need not be vectors. This kernel counts the pairs of adjacent letters that two words share. Trained "
        "on 16 words, the SVM classifies “tortellini” as Italian.",
        from_points(),
        lab("structured", "parts", {"kind": "strings"}),
        controls=("query",),
        question="Why is such a count a kernel?",
        answer="It is the dot product of two vectors that count each possible pair of letters.",
    ),
    step(
        "Kernels on trees and texts",
        "A tree kernel counts shared subtrees. These trees are formulas. The query is classified as quadratic, mainly "
        "because of its subtree (* x x).",
        from_points(),
        lab("structured", "parts", {"kind": "trees"}),
        Then(options={"kind": "texts"}),
        controls=("kind", "query"),
        question="What could a kernel on texts count?",
        answer="Shared words. This is the bag-of-words kernel, which ignores their order.",
    ),
    step(
        "A kernel on graphs",
        "Comparing all the subgraphs of two graphs is too expensive, so this kernel compares the neighbourhoods of "
        "their nodes. It finds what defines an ether: an oxygen atom between two carbon atoms.",
        from_points(),
        lab("structured", "parts", {"kind": "graphs"}),
        Then(options={"rounds": 0}),
        controls=("rounds", "query"),
        question="Can the SVM still learn if the kernel only counts atoms?",
        answer="No, it misclassifies 7 of the 14 training molecules. An alcohol and an ether can have the same atoms, "
        "with different bonds.",
    ),
)
