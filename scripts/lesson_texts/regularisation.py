"""The SVM as one loss and one penalty among many."""

from svmlab.engine.lessons import Step
from svmlab.engine.opening import from_example
from svmlab.engine.theory import LABS

from . import PLAIN

_COLLINEAR, _STRAY = (LABS[name].example() for name in ("ill-posed", "losses"))
_MOONS = from_example("moons", 60, 0.45, C=0.5)
_SINC = from_example("sinc", 40, gamma=1, epsilon=0.2, C=3)

STEPS = (
    Step(
        "An ill-posed problem",
        "Least squares inverts $X^T X$. These two features nearly repeat each other, so that matrix is nearly "
        "singular, with a condition number of about 960. Each resample of the points gives a very different $w$.",
        _COLLINEAR,
        "ill-posed",
        {"factor": 0.001},
        ("factor",),
        question=r"Ridge regression adds $m \lambda I$ to that matrix. Slide to $\lambda = 0.01$: what does it cost?",
        answer="Almost nothing: the training error grows by under 1%. The condition number falls to 183, and the "
        "spread of $w$ from 2.3 to 0.4.",
    ),
    Step(
        "Loss plus penalty",
        r"The cure is general: minimise a loss $L$, for the misfit, plus $\lambda$ times a penalty $J$, for the "
        r"complexity. An SVM has the mean hinge loss, and $J = \Vert w \Vert^2$. Play $\lambda$ from overfitting to "
        "underfitting.",
        _MOONS,
        "path",
        controls=("factor", "size"),
        question=r"Does the best $\lambda$ stay where it is with more points?",
        answer=r"No, it tends to fall, since more data needs less restraint. Try $300$ points.",
    ),
    Step(
        "C against λ",
        r"Divide $\frac{1}{2} \Vert w \Vert^2 + C \sum \xi_i$ by $Cm$, and it reads $\lambda \Vert w \Vert^2$ plus the "
        r"mean loss, with $\lambda = 1/(2Cm)$. They are one knob, turned opposite ways. On these 50 points, $C = 1$ is "
        "a λ of 0.01.",
        from_example("moons", 50, gamma=1, C=1),
        controls=("C", "lambda", "convention"),
        question=r"Another book gives a different $\lambda$ for the same machine. Who is wrong?",
        answer=r"Neither: change the Form. With $\frac{1}{2} \lambda \Vert w \Vert^2$ it is 0.02, and with the total "
        "loss it is 0.5.",
    ),
    Step(
        "Three problems, one answer",
        r"Minimise $L + \lambda J$. Or minimise $L$ within a budget for $J$, or $J$ within a budget for $L$. With "
        r"matching budgets all meet at one point of this frontier, where its slope is $-\lambda$: a Lagrange "
        "multiplier.",
        _MOONS,
        "path",
        {"page": "frontier"},
        ("factor",),
        question="Which of them is the widest margin, given an allowance of slack?",
        answer=r"The last: the least $\Vert w \Vert^2$ within a budget for the hinge loss. So the SVM was a "
        "regularisation method all along.",
    ),
    Step(
        "From the perceptron to the hinge",
        r"The perceptron's loss, $\max(0, {-yf})$, is content with any point on its own side. Shift it to "
        r"$\max(0, 1 - yf)$, the hinge, and every mistake costs at least $1$: the loss now bounds the count of errors.",
        _STRAY,
        "losses",
        {"page": "curves"},
        layers=PLAIN | {"margins"},
        question="Why does the hinge still need a penalty?",
        answer="Any separating $w$ has no loss once it is long enough. A light penalty picks the one "
        "with the widest margin.",
    ),
    Step(
        "The loss decides who counts",
        "A point pulls on $f$ by the slope of its loss. The hinge is flat past the margin, so the SVM uses 10 of these "
        "40 points. The deviance, the exponential and the squared loss use all 40.",
        _STRAY,
        "losses",
        {"page": "coefficients"},
        ("C",),
        PLAIN | {"margins", "support"},
        question="Under which loss does the marked stray point pull hardest?",
        answer="The exponential loss of boosting, where it has 25% of all the pull. The hinge caps it at $C$, which "
        "is 11%.",
    ),
    Step(
        "The representer theorem",
        r"With the penalty $\Vert w \Vert^2$, the best $f$ under any of these losses is $\sum a_i K(x, x_i) + b$: one "
        "bump for each point. Press Play to add the 24 terms of this SVM.",
        from_example("moons", 50, 0.22, gamma=2, C=2),
        "representer",
        {"terms": 3},
        ("terms", "gamma"),
        question="Why is there never a bump anywhere else?",
        answer="A part of $w$ at right angles to all the mapped points changes no training value, and only adds to "
        "the penalty.",
    ),
    Step(
        "Swap the loss",
        r"Keep the penalty, take the deviance $\ln(1 + e^{-2yf})$, and this is kernel logistic regression. It is still "
        "a sum of bumps, and $1/(1 + e^{-2f})$ now estimates a probability. The squared loss gives the least-squares "
        "SVM.",
        from_example("moons", 80, 0.35, loss="deviance", C=3, gamma=1),
        controls=("loss", "C"),
        layers=PLAIN | {"margins", "support", "coefficients"},
        question="Switch to the hinge. What did the probabilities cost?",
        answer="Sparsity: the deviance uses all 80 points, and the hinge 28. The penalty gives bumps; "
        "the loss decides how many.",
    ),
    Step(
        "Flat, with a kernel",
        r"In regression the same penalty asks for a flat $f$. With a kernel that means gentle, and need not mean "
        r"level: $|f(a) - f(b)|$ is at most $\Vert w \Vert$ times the kernel's distance from $a$ to $b$.",
        _SINC,
        controls=("C", "epsilon"),
        layers=PLAIN | {"margins", "support"},
        question="What is the flattest function of all? Try $C = 0.01$.",
        answer=r"A constant, with $w = 0$. Here $\frac{1}{2} \Vert w \Vert^2$ falls from 2.9 to 0.003, and the peak "
        "is all but gone.",
    ),
    Step(
        "Regularisation networks",
        r"Each penalty has a building block of its own, its Green's function. $\Vert w \Vert^2$ gives "
        "the kernel. A penalty on "
        r"high frequencies gives the Gaussian RBF network, and one on curvature, ∫ f″², the cubic smoothing spline.",
        _SINC,
        "representer",
        {"page": "networks", "stiffness": 0.1},
        ("stiffness", "gamma", "C"),
        question="The SVR and the RBF network have the same bump. Why has one 15 terms, and the other 40?",
        answer="The loss again: the SVR's is flat inside the tube, and the squared loss is flat nowhere.",
    ),
    Step(
        "Swap the penalty",
        r"We add 30 features of pure noise. $\Vert w \Vert^2$ shrinks their weights but keeps them all. The lasso's "
        r"$\Vert w \Vert_1$ sets weights to zero: at this $\lambda$ it keeps only 1 of them. Weight decay and subset "
        "selection are regularisers too.",
        _MOONS,
        "path",
        {"page": "noise", "factor": 9.5},
        ("factor", "noise"),
        question="Why not use the lasso's penalty with every kernel?",
        answer=r"It needs the coordinates of $w$, which a kernel hides. A penalty on $\sum |a_i|$ "
        "selects points instead.",
    ),
)
