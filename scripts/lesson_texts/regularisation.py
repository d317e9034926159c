"""The SVM as one loss and one penalty among many."""

from svmlab.engine.document.create import from_example
from svmlab.engine.document.goal import Condition
from svmlab.engine.document.saved_view import SavedView
from svmlab.engine.labs import LABS
from svmlab.engine.losses import LOSSES

from . import MARGINS, PLAIN, Then, lab, step

_COLLINEAR, _WITH_OUTLIER = (LABS[name].example() for name in ("ill-posed", "losses"))
_MOONS = from_example("moons", 60, 0.45, C=0.5)
_SINC = from_example("sinc", 40, gamma=1, epsilon=0.2, C=3)
_OTHER_LOSSES = frozenset(LOSSES) - {"hinge", "perceptron"}

STEPS = (
    step(
        "An ill-posed problem",
        "Least squares inverts $X^T X$, where $X$ holds the centred features. These two are nearly collinear, so the "
        "condition number is about 960. Each bootstrap sample gives a very different $w$.",
        _COLLINEAR,
        lab("ill-posed", "weights", {"factor": 0.0}),
        Then(options={"factor": 0.2}),
        controls=("factor",),
        question=r"For $m$ points, ridge regression inverts $X^T X + m \lambda I$. What does $\lambda = 0.01$ change?",
        answer="The condition number falls to 183, and the spread of $w$ from 2.3 to 0.4. The training RMSE grows by "
        "less than 1%.",
    ),
    step(
        "Loss plus penalty",
        r"An SVM minimises the mean hinge loss plus $\lambda$ times the penalty $\Vert w \Vert^2$. With a small "
        r"$\lambda$ it overfits, and with a large $\lambda$ it underfits. The test error is lowest in between.",
        _MOONS,
        lab("path", "errors", {"factor": 6e-4}, layers=PLAIN),
        Then(document=from_example("moons", 300, 0.45, C=0.1), options={"factor": 0.0028}),
        controls=("factor",),
        plays=True,
        question=r"Does the best $\lambda$ stay the same for a larger training set?",
        answer=r"No, it tends to fall, since more data needs less regularisation. With 300 points instead of 60, it "
        "falls from 0.007 to 0.00005.",
    ),
    step(
        "C and λ",
        r"Dividing $\frac{1}{2} \Vert w \Vert^2 + C \sum_i \xi_i$ by $Cm$, for $m$ points, gives "
        r"$\lambda \Vert w \Vert^2$ plus the mean loss, with $\lambda = 1/(2Cm)$. On these 50 points, $C = 1$ "
        r"corresponds to a $\lambda$ of 0.01.",
        from_example("moons", 50, gamma=1, C=1),
        SavedView(layers=PLAIN),
        Then(view={"convention": "sum"}),
        controls=("C", "lambda", "convention"),
        question=r"Another book gives a different $\lambda$ for the same model. Which is right?",
        answer=r"Both, since conventions differ. With the total loss in place of the mean, $\lambda = 1/(2C)$, so the "
        r"same model has a $\lambda$ of 0.5.",
    ),
    step(
        "Regularise an overfitted model",
        r"With almost no regularisation, this model classifies every training point correctly, and its test error is "
        "13.7%.",
        from_example("moons", 50, 0.45, gamma=3, C=100),
        SavedView(layers=PLAIN | {"support"}),
        Then(settings={"C": 1.0}),
        controls=("C", "lambda"),
        goal=(Condition("test_error", "<", 0.12), Condition("support_vectors", "<=", 45)),
        question=r"Which $\lambda$ meets the goal?",
        answer=r"For example $\lambda = 0.01$. The boundary is smoother: the training error rises to 6.0%, and the "
        "test error falls to 11.1%.",
    ),
    step(
        "Three equivalent problems",
        r"Call the loss $L$ and the penalty $J$. Minimise $L + \lambda J$, or $L$ with a limit on $J$, or $J$ with a "
        r"limit on $L$. With matching limits, all give the point of this curve where the slope is $-\lambda$.",
        _MOONS,
        lab("path", "frontier", {"page": "frontier"}, layers=PLAIN),
        controls=("factor",),
        question="Which of them asks for the widest margin, given a limit on the total slack?",
        answer=r"The last, since $J = \Vert w \Vert^2$. So maximising the margin is a form of regularisation.",
    ),
    step(
        "Surrogate losses",
        r"The zero–one loss counts errors, but it is not convex and is hard to minimise. The perceptron loss "
        r"$\max(0, {-yf})$ is convex, but the useless solution $f = 0$ minimises it.",
        _WITH_OUTLIER,
        lab("losses", "losses", {"page": "losses"}, layers=PLAIN, hidden_curves=_OTHER_LOSSES | {"hinge"}),
        Then(view={"hidden_curves": _OTHER_LOSSES, "layers": PLAIN | {"margins"}}),
        question=r"The hinge loss $\max(0, 1 - yf)$ is the perceptron loss, shifted. What is gained?",
        answer="It is a convex upper bound on the zero–one loss. Every error costs at least $1$, so the total loss "
        "bounds the number of training errors.",
    ),
    step(
        "Sparsity comes from the loss",
        r"A point's multiplier $\alpha$ is $-C$ times the slope of its loss. The hinge loss is flat beyond the margin, "
        "so the SVM uses 10 of these 40 points.",
        _WITH_OUTLIER,
        lab("losses", "coefficients:coefficients-hinge", {"page": "coefficients"}, layers=MARGINS),
        Then(view={"shown_plot": "coefficients:coefficients-exponential"}),
        question="What changes with the exponential loss $e^{-yf}$ of boosting?",
        answer=r"It is never flat, so it uses all 40 points. Its slope is unbounded, so the marked outlier has 25% of "
        r"the total $\alpha$, against 11% under the hinge loss.",
    ),
    step(
        "The representer theorem",
        r"With the penalty $\Vert w \Vert^2$, the optimal $f$ has the form $\sum_i a_i K(x, x_i) + b$, whatever the "
        "loss: one basis function for each training point. In this SVM, 24 coefficients are nonzero.",
        from_example("moons", 50, 0.22, gamma=2, C=2),
        lab("representer", "terms", {"terms": 3, "page": "bumps"}),
        controls=("terms",),
        plays=True,
        question="Why is no basis function needed anywhere else?",
        answer="A component of $w$ that is orthogonal to all the mapped training points does not change the loss, and "
        "only increases the penalty.",
    ),
    step(
        "Kernel logistic regression",
        r"Keep the penalty, and use the deviance $\ln(1 + e^{-2yf})$ as the loss. Then $1/(1 + e^{-2f})$ estimates the "
        "probability of class B, which the contours show. All 80 points have a nonzero coefficient.",
        from_example("moons", 80, 0.35, loss="deviance", C=3, gamma=1, probability=True),
        SavedView(layers=PLAIN | {"support", "coefficients"}),
        Then(settings={"loss": "hinge", "probability": False}, view={"layers": MARGINS}),
        controls=("loss", "C"),
        question="What is gained and what is lost with the hinge loss?",
        answer="The model is sparse, with 28 support vectors. But $f$ no longer estimates a probability, which then "
        "needs a separate fit.",
    ),
    step(
        "Flatness with a kernel",
        r"In regression the penalty favours a flat $f$. With a kernel, flat means slowly varying: $|f(u) - f(v)|$ is "
        r"at most $\Vert w \Vert$ times the distance between $u$ and $v$ in feature space.",
        _SINC,
        SavedView(layers=MARGINS),
        Then(settings={"C": 0.01}),
        controls=("C", "epsilon"),
        question="What happens when the penalty dominates, at $C = 0.01$?",
        answer=r"The function is almost constant, since $w$ is almost zero: $\frac{1}{2} \Vert w \Vert^2$ falls from "
        "2.9 to 0.003.",
    ),
    step(
        "Regularisation networks",
        r"Each penalty has its Green's function $G$: a Gaussian for high frequencies, a cubic for curvature.",
        _SINC,
        lab("representer", "networks", {"page": "networks", "stiffness": 0.1}),
        question="The SVR and the RBF network have the same $G$. Why do they have 15 and 40 terms?",
        answer="The loss of the SVR is flat inside the tube, and the squared loss of the network is flat nowhere.",
    ),
    step(
        "The L1 and L2 penalties",
        r"Minimise the loss with $w$ inside a ball. The $L_2$ ball is round. The $L_1$ ball is a diamond, and here the "
        "optimum is at a corner, where one weight is exactly zero.",
        LABS["path"].example(),
        lab("path", "balls", {"page": "balls", "radius": 0.7}, layers=PLAIN),
        Then(options={"radius": 1.4}),
        controls=("radius",),
        question="Is the $L_1$ solution still sparse if the radius is doubled?",
        answer="No. The optimum has left the corner, and both weights are nonzero. The smaller the ball, the fewer "
        "features are used.",
    ),
    step(
        "Feature selection",
        r"We add 30 features of pure noise to a linear SVM. As $\lambda$ grows, the $L_2$ penalty shrinks all the "
        "weights, but sets none of them to zero.",
        _MOONS,
        lab("path", "noise:noise-l2", {"page": "noise", "factor": 9.5}, layers=PLAIN),
        Then(view={"shown_plot": "noise:noise-l1"}),
        controls=("factor",),
        question="What does the $L_1$ penalty do instead?",
        answer=r"It selects features: at the marked $\lambda$ it keeps both real ones, and only 1 noise feature. But "
        "it needs the coordinates of $w$, which a kernel does not give.",
    ),
)
