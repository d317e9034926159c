"""The SVM as one loss and one penalty among many."""

from svmlab.engine.document.create import from_example
from svmlab.engine.document.lesson import Step
from svmlab.engine.labs import LABS

from . import PLAIN

_COLLINEAR, _STRAY = (LABS[name].example() for name in ("ill-posed", "losses"))
_MOONS = from_example("moons", 60, 0.45, C=0.5)
_SINC = from_example("sinc", 40, gamma=1, epsilon=0.2, C=3)

STEPS = (
    Step(
        "An ill-posed problem",
        "Least squares inverts $X^T X$, where $X$ holds the centred features. These two are nearly collinear, so that "
        "matrix is nearly singular, with a condition number of about 960. Each resample of the points gives a very "
        "different $w$, and its own dashed line.",
        _COLLINEAR,
        "ill-posed",
        {"factor": 0.0},
        ("factor",),
        question=r"Ridge regression adds $m \lambda I$ to it, for $m$ points. Slide to $\lambda = 0.01$: what does "
        "that cost?",
        answer="Almost nothing: the training RMSE grows by under 1%. The condition number falls to 183, and the "
        "spread of $w$ from 2.3 to 0.4.",
    ),
    Step(
        "Loss plus penalty",
        r"The remedy is general: minimise a training loss $L$ plus $\lambda$ times a penalty $J$ on complexity. An SVM "
        r"has the mean hinge loss, and $J = \Vert w \Vert^2$. At this small $\lambda$ it overfits. Press Play to raise "
        r"$\lambda$ until it underfits.",
        _MOONS,
        "path",
        {"factor": 6e-4},
        ("factor", "size"),
        question=r"Does the $\lambda$ with the lowest test error stay the same with more points?",
        answer=r"No, it tends to fall, since more data needs less regularisation. Try $300$ points.",
    ),
    Step(
        "C against λ",
        r"Divide $\frac{1}{2} \Vert w \Vert^2 + C \sum \xi_i$ by $Cm$, and it reads $\lambda \Vert w \Vert^2$ plus the "
        r"mean loss, with $\lambda = 1/(2Cm)$. So raising one lowers the other. On these 50 points, $C = 1$ "
        "gives a λ of 0.01.",
        from_example("moons", 50, gamma=1, C=1),
        controls=("C", "lambda", "convention"),
        question=r"Another book gives a different $\lambda$ for the same model. Who is wrong?",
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
        question="Which of the three asks for the widest margin, given a limit on the total slack?",
        answer=r"The last: the least $\Vert w \Vert^2$ within a budget for the hinge loss. So the SVM was a "
        "regularisation method all along.",
    ),
    Step(
        "From the perceptron to the hinge",
        r"The perceptron's loss, $\max(0, {-yf})$, is zero for any point on the correct side. Shift it to "
        r"$\max(0, 1 - yf)$, the hinge, and every mistake costs at least $1$: the total loss now bounds "
        "the number of training errors.",
        _STRAY,
        "losses",
        {"page": "curves"},
        layers=PLAIN | {"margins"},
        question="Why does the hinge still need a penalty?",
        answer="If the classes are separable, every separating $w$ has zero loss once it is long enough. A small "
        "penalty selects the one with the widest margin.",
    ),
    Step(
        "The loss decides who counts",
        r"A point's coefficient $\alpha$ is $C$ times minus the slope of its loss. The hinge is flat past the margin, "
        "so the SVM uses 10 of these 40 points. The deviance, the exponential and the squared loss use all 40.",
        _STRAY,
        "losses",
        {"page": "coefficients"},
        ("C",),
        PLAIN | {"margins", "support"},
        question="Why is the marked outlier's share 25% under the exponential loss, but only 11% under the hinge?",
        answer=r"The exponential loss of boosting grows ever steeper as the margin falls, so $\alpha$ has no limit. "
        r"The hinge is never steeper than $-1$, which caps $\alpha$ at $C$.",
    ),
    Step(
        "The representer theorem",
        r"With the penalty $\Vert w \Vert^2$, the best $f$ under any of these losses is $\sum a_i K(x, x_i) + b$: one "
        "basis function for each training point. In this SVM only 24 have a nonzero coefficient. Press Play to add "
        "them.",
        from_example("moons", 50, 0.22, gamma=2, C=2),
        "representer",
        {"terms": 3},
        ("terms", "gamma"),
        question="Why is no basis function needed anywhere else?",
        answer="A component of $w$ that is orthogonal to all the mapped points does not change $f$ at any training "
        "point, and only adds to the penalty.",
    ),
    Step(
        "Swap the loss",
        r"Keep the penalty and take the deviance $\ln(1 + e^{-2yf})$: this is kernel logistic regression. Now "
        "$1/(1 + e^{-2f})$ estimates the probability of class B, which the shading and the contours show. The squared "
        "loss gives the least-squares SVM.",
        from_example("moons", 80, 0.35, loss="deviance", C=3, gamma=1, probability=True),
        controls=("loss", "C"),
        layers=PLAIN | {"margins", "support", "coefficients"},
        question="Switch to the hinge. What does it gain, and what does it lose?",
        answer="It gains sparsity: the deviance uses all 80 points, and the hinge 28. But its $f$ does not estimate a "
        "probability, so the contours now need a separate fit, Platt scaling.",
    ),
    Step(
        "Flat, with a kernel",
        r"In regression the same penalty favours a flat $f$. With a kernel, flat means slowly varying: "
        r"$|f(u) - f(v)|$ is at most $\Vert w \Vert$ times the distance between $u$ and $v$ in feature space.",
        _SINC,
        controls=("C", "epsilon"),
        layers=PLAIN | {"margins", "support"},
        question="What is the flattest function of all? Try $C = 0.01$.",
        answer=r"A constant, with $w = 0$. Here $\frac{1}{2} \Vert w \Vert^2$ falls from 2.9 to 0.003, and the peak "
        "almost disappears.",
    ),
    Step(
        "Regularisation networks",
        r"Each penalty has a basis function of its own, its Green's function. $\Vert w \Vert^2$ gives "
        "the kernel. A penalty on "
        r"high frequencies gives the Gaussian RBF network, and one on curvature, ∫ f″², the cubic smoothing spline.",
        _SINC,
        "representer",
        {"page": "networks", "stiffness": 0.1},
        ("stiffness", "gamma", "C"),
        question="The SVR and the RBF network have the same basis function. Why does one have 15 terms, and "
        "the other 40?",
        answer="The loss again: the SVR's is flat inside the tube, and the squared loss is flat nowhere.",
    ),
    Step(
        "Swap the penalty",
        r"We add 30 features of pure noise to a linear SVM. The $L_2$ penalty $\Vert w \Vert^2$ shrinks their weights "
        r"but keeps them all. The lasso's $L_1$ penalty $\Vert w \Vert_1$ sets weights to zero: at this "
        r"$\lambda$ it keeps both real features and only 1 noise feature.",
        _MOONS,
        "path",
        {"page": "noise", "factor": 9.5},
        ("factor", "noise"),
        question="Why not use the lasso's penalty with every kernel?",
        answer=r"It needs the coordinates of $w$, which a kernel hides. A penalty on $\sum |a_i|$ "
        "selects points instead. Weight decay and subset selection are regularisers too.",
    ),
)
