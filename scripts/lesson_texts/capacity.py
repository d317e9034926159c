"""Risk, the VC dimension, structural risk minimisation, and what the margin has to do with them."""

from svmlab.engine.document.create import from_example
from svmlab.engine.document.lesson import Step
from svmlab.engine.labs.capacity.shattering_presets import PRESETS

from . import PLAIN

_SETS = {preset.title: preset.document() for preset in PRESETS}
_CIRCLES = from_example("circles", 140, 0.32)
_BLOBS = from_example("blobs", 150, 0.62, kernel="linear", C=0.1)

STEPS = (
    Step(
        "Two kinds of risk",
        "The empirical risk is the error on the training sample. The true risk is the expected error on new "
        "points. On the right, models fitted to samples of 50 points average 1% on their own sample, and 12% on test "
        "points.",
        _CIRCLES,
        "risk-bound",
        {"page": "resample", "N": 50, "degree": 4},
        ("N", "degree"),
        question="On new samples, one fixed model's error averages its true risk. Why not for the fitted models?",
        answer="Each was chosen for doing well on its sample, luck included. The more functions there are to choose "
        "from, the more luck there is to find. We need a measure of that capacity.",
    ),
    Step(
        "Shattering",
        "A family of functions shatters $n$ points if it can produce all $2^n$ labellings of them. Lines shatter "
        "these 3 points: 8 labellings of 8. The VC dimension $h$ is the most points that the family can shatter.",
        _SETS["Triangle"],
        "shattering",
        {"family": "lines", "labelling": 3},
        ("labelling",),
    ),
    Step(
        "Some set, not every set",
        "Put the points in a row, and lines manage only 6 of the 8 labellings: none cuts the middle point from both "
        "ends. Yet $h$ is no lower for that, since one shattered set of a size is enough.",
        _SETS["Collinear"],
        "shattering",
        {"family": "lines", "labelling": 3},
        ("labelling",),
        question="How far must you drag the middle point before lines shatter the set?",
        answer="Any distance at all, off the row. The margins will be thin, but shattering does not ask for a margin.",
    ),
    Step(
        "Four points are too many",
        "Lines manage 14 of these 16 labellings. Take one point as the origin: hyperplanes shatter the set if and only "
        "if the vectors to the others are linearly independent. So in $d$ dimensions $h = d + 1$.",
        _SETS["Square"],
        "shattering",
        {"family": "lines", "labelling": 6},
        ("labelling",),
        question="Can you drag the points so that lines shatter them?",
        answer="No. That needs 3 independent vectors, and the plane has at most 2.",
    ),
    Step(
        "Richer families",
        "A conic is a hyperplane in the features $x_1, x_2, x_1^2, x_1 x_2, x_2^2$, so its $h$ is 6. Of the 128 "
        "labellings of these 7 points it misses 2.",
        _SETS["Seven for conics"],
        "shattering",
        {"family": "polynomial", "degree": 2, "labelling": 45},
        ("family", "degree", "labelling"),
        question="Choose the Gaussian family. How many points can it shatter?",
        answer="Any number of distinct points, since each can have its own basis function. Its VC dimension is "
        "infinite.",
    ),
    Step(
        "A bound on the true risk",
        r"With probability $1 - \eta$ or more, whatever the distribution, $R \leq R_{emp} + "
        r"\sqrt{(h (\ln(2N/h) + 1) - \ln(\eta/4)) / N}$. For conics on these 140 points it gives 0.53, while the "
        "true risk is about 0.07. It is safe, and loose.",
        _CIRCLES,
        "risk-bound",
        controls=("N", "eta"),
        question="What does the bound promise at $N = 20$?",
        answer="Nothing. Even the least bound is 1.04, and no error rate can pass $1$: it is vacuous.",
    ),
    Step(
        "Structural risk minimisation",
        "Nest the families by capacity, and take the one with the least bound. On 500 points that is degree 2, with "
        "a bound of 0.34. Lines cannot fit the rings, and higher degrees pay for capacity that they do not need.",
        _CIRCLES,
        "risk-bound",
        {"N": 500},
        ("N", "degree"),
        question="Can so loose a bound be of any use?",
        answer="It can still rank the families well. Here no degree beats degree 2's test error, about 0.07.",
    ),
    Step(
        "The margin is 2/‖w‖",
        r"Scale $w$ and $b$ so that the nearest points have $y_i (w \cdot x_i + b) = 1$. Crossing the margin along $w$ "
        r"then changes $f$ by $2$, so its width is $2 / \Vert w \Vert$: here 1.38. "
        "The widest margin has the shortest $w$.",
        from_example("blobs", 24, kernel="linear", hard_margin=True),
        controls=("hard_margin",),
        layers=PLAIN | {"margins", "support", "weights"},
        question="What if you drag a point into the middle of the other class?",
        answer="No line separates them, and the hard margin has no solution. Switch it off, and slack gives one.",
    ),
    Step(
        "A margin limits capacity",
        "The Gaussian kernel shatters these 6 points, and its $h$ is infinite. Now require a margin of at least $M$ = "
        r"1: only 14 of the 64 labellings remain. Within a sphere of diameter $D$, here 1.80, "
        r"$h \leq \lceil D²/M² \rceil + 1$, which is 5.",
        _SETS["Six for conics"],
        "shattering",
        {"family": "gaussian", "gamma": 1.0, "least_margin": 1.0, "labelling": 33},
        ("least_margin", "labelling"),
        question="Does this bound the VC dimension of an SVM with the Gaussian kernel?",
        answer="Not strictly. The bound needs $M$ to be fixed in advance, while an SVM's margin depends on the data. "
        "It is a guide, not a proof.",
    ),
    Step(
        "Count the support vectors",
        "Leave out a point that is not a support vector, and the same model comes back, and gets it right. So the "
        "leave-one-out errors, here 1, are at most the support vectors, here 26 of 150.",
        _BLOBS,
        "svm-bounds",
        controls=("C",),
        layers=PLAIN | {"support"},
        question="Is the true risk of this model then at most that share?",
        answer="Not for certain. The bound is on averages over samples: the expected error of training on $n - 1$ "
        "points is at most the expected share of support vectors among $n$.",
    ),
    Step(
        "Choosing a model",
        r"Each cell is a choice of $C$ and $\gamma$, scored on points that were held out. The bounds choose cells "
        "too, with no held-out points, but cross-validation is the usual tool. Its best cell, the star, has an error "
        "of 6.7%. Point at a cell to see its model.",
        from_example("moons", 120, 0.4, gamma=1, C=1),
        "model-selection",
        controls=("folds",),
        layers=PLAIN,
        question="Is that the error to expect on new points?",
        answer="It is the least of many noisy scores, so it is optimistically biased. This choice has a test error of "
        "8.0%.",
    ),
)
