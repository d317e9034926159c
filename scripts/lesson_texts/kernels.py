"""Feature spaces, what makes a kernel, other kernel methods, and data that is not vectors."""

from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.document.lesson import Step
from svmlab.engine.labs import LABS

from . import PLAIN

_CIRCLES = from_example("circles", 110, 0.14, kernel="linear")
_XOR = from_example("xor", 40, 0.45)
_RINGS = LABS["kernel-methods"].example()

STEPS = (
    Step(
        "No line will do",
        "One class surrounds the other. The linear SVM misclassifies 40% of these points, and no value of $C$ can "
        "make a line go round a ring.",
        _CIRCLES,
        controls=("C",),
        layers=PLAIN | {"errors"},
        question="Which one new feature would make the classes easy to separate?",
        answer="The squared distance from the centre, $x_1^2 + x_2^2$.",
    ),
    Step(
        "Lift the points",
        r"Map each point to $\phi(x) = (x_1, x_2, x_1^2 + x_2^2)$. The outer ring rises higher, and a flat plane "
        "separates the classes with 0 training errors. Press Play to lift them, and drag the picture to turn it.",
        _CIRCLES.with_settings(kernel="warp(linear, x1, x2, x1^2 + x2^2)"),
        "feature-space",
        controls=("lift",),
        question="On the canvas the plane appears as a circle. Could another plane give another ellipse?",
        answer="No: $x_1^2$ and $x_2^2$ share one weight, so it can only be a circle or a line. The map "
        "decides the shapes.",
    ),
    Step(
        "The kernel trick",
        r"The SVM needs only dot products, and a kernel gives them without the map: $K(a, b) = \phi(a) \cdot \phi(b)$. "
        r"Here $(a \cdot b)^2$ stands for the features $(x_1^2, x_2^2, \sqrt{2} x_1 x_2)$.",
        from_example("xor", 80, 0.35, kernel="poly(gamma=1, degree=2, coef0=0)"),
        "feature-space",
        controls=("lift",),
        question="Which of those features does most to separate the classes?",
        answer="The product $x_1 x_2$. Its sign tells one diagonal from the other, and it has the largest weight.",
    ),
    Step(
        "Infinitely many features",
        "The Gaussian kernel's feature space is infinite-dimensional, yet one value of $K$ is cheap. This picture "
        "is a projection, which keeps 45% of the variance. Height is along $w$, so distances from the plane are exact.",
        from_example("moons", 80, 0.2, gamma=1),
        "feature-space",
        controls=("gamma", "C"),
    ),
    Step(
        "Distance from a kernel",
        r"Dot products give distances too: $\Vert \phi(a) - \phi(b) \Vert^2 = K(a, a) - 2K(a, b) + K(b, b)$. These two "
        "places are 1.80 apart on the canvas, and 1.27 in the Gaussian kernel's space. Drag them.",
        _XOR,
        "kernel-builder",
        {"kernel": "rbf(gamma=0.5)", "ax": -0.5, "ay": -0.5, "bx": 1.0, "by": 0.5},
        question="How far apart can they get in that space?",
        answer=r"Never past $\sqrt{2}$. Each $\phi(x)$ has length $1$, and far points are nearly at right angles.",
    ),
    Step(
        "What is a kernel?",
        r"Mercer's condition: $K$ is a dot product in some space if and only if it is symmetric and "
        r"$\sum g_i g_j K(x_i, x_j) \geq 0$ for all points and weights. The sigmoid fails here: its Gram matrix has "
        "an eigenvalue of −7.1.",
        _XOR,
        "kernel-builder",
        {"kernel": "sigmoid(gamma=1, coef0=1)"},
        question="If no eigenvalue were negative, would that prove it a kernel?",
        answer="No. Other points might still give one. A sample can disprove the condition, but never prove it.",
    ),
    Step(
        "Kernels from kernels",
        r"So build them by safe rules. Sums, products and positive multiples of kernels are kernels. So are "
        r"$f(a) f(b)$, $K(\phi(a), \phi(b))$, and $a^T B b$ for a positive semi-definite $B$. This one is a product.",
        _XOR,
        "kernel-builder",
        {"kernel": "rbf*linear"},
        ("kernel",),
        question="Is a difference of kernels a kernel? Try rbf - linear.",
        answer="Not in general. That one has a negative eigenvalue on these points.",
    ),
    Step(
        "Kernel PCA",
        "Any method that needs only dot products can take a kernel. Principal components find the directions of most "
        "variance. Plain ones can only turn the picture. The first kernel component tells ring from core, "
        "without seeing a label.",
        _RINGS,
        "kernel-methods",
        {"method": "pca"},
        ("component", "gamma"),
    ),
    Step(
        "Kernel neighbours",
        "Nearest neighbours needs only distances, and a kernel gives those. Drag the query, and watch its 5 "
        "neighbours. The Gaussian kernel's distance grows with the Euclidean one, so it picks the same points. "
        "Now choose the polynomial kernel.",
        _RINGS,
        "kernel-methods",
        {"method": "knn", "x": -1.0, "y": -0.7},
        ("neighbours", "kernel", "gamma"),
    ),
    Step(
        "Kernel k-means",
        "Plain k-means divides the plane by straight lines, so only 70% of the points are in a cluster that is mostly "
        "their own class. With the kernel, each centre is a mean in feature space, and that share is 100%. Press Play.",
        _RINGS,
        "kernel-methods",
        {"method": "kmeans"},
        ("step", "gamma"),
    ),
    Step(
        "Strings",
        "With a kernel, the data need not be vectors. This one counts the pairs of adjacent letters that two words "
        "share, normalised so that $K(a, a) = 1$. "
        "From 16 words, the SVM decides that tortellini is Italian. Type a word of your own.",
        from_points(),
        "structured",
        {"kind": "strings"},
        ("kind", "length", "query"),
        question="Why is such a count a kernel?",
        answer="It is a dot product, of vectors that count each possible pair of letters. Normalising only "
        "scales each vector to unit length.",
    ),
    Step(
        "Texts and trees",
        "Texts can share words, and trees can share subtrees. These trees are formulas, linear or quadratic. The new "
        "one is called quadratic, above all for its subtree (* x x). Choose the texts to see words at work.",
        from_points(),
        "structured",
        {"kind": "trees"},
        ("kind", "query"),
    ),
    Step(
        "Graphs",
        "To compare all the subgraphs of two graphs is too costly, so this kernel compares each node's neighbourhood. "
        "It finds what makes an ether: an oxygen between two carbons.",
        from_points(),
        "structured",
        {"kind": "graphs"},
        ("rounds", "query"),
        question="Set the rounds to zero, so that it only counts atoms. Can it still learn?",
        answer="No: it misclassifies 7 of the 14 training items. An alcohol and an ether can have the same atoms, "
        "joined in other ways.",
    ),
)
