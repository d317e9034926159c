"""Offline and online solvers, and why the error that matters is the one on new points."""

from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.document.goal import Condition
from svmlab.engine.document.saved_view import SavedView
from svmlab.engine.labs import LABS

from . import MARGINS, PLAIN, Then, lab, step

_FEW = from_example("overlap", 40, 0.6, kernel="linear", C=0.5)
_MANY = from_example("overlap", 200, kernel="linear", C=0.3)
_LAST_STEP = 10**9

STEPS = (
    step(
        "The primal problem",
        r"Minimise $\frac{1}{2} \Vert w \Vert^2 + C \sum_i \xi_i$ subject to $y_i f(x_i) \geq 1 - \xi_i$ and "
        r"$\xi_i \geq 0$. At the optimum, each slack $\xi_i$ equals the hinge loss. The minimum here is 6.699.",
        _FEW,
        SavedView(layers=MARGINS | {"slack"}),
        Then(settings={"solver": "qp"}),
        controls=("C", "solver"),
        question="Could another solver stop at a different local minimum?",
        answer="No. The problem is convex, so every local minimum is global. The interior-point solver also finds "
        "6.699.",
    ),
    step(
        "Sequential minimal optimisation",
        r"The dual problem has a variable $\alpha_i$ in $[0, C]$ for each point, with $\sum_i y_i \alpha_i = 0$. SMO "
        "picks a pair that violates the optimality conditions, and solves for that pair exactly.",
        _FEW,
        lab("solver-steps", "step", {"solver": "smo", "step": 3}),
        Then(settings={"fit_intercept": False}),
        controls=("step",),
        plays=True,
        question=r"Why does it update a pair, and not a single $\alpha_i$?",
        answer="Changing one alone would violate the equality constraint, which comes from the bias $b$. This model "
        "has no bias, so each step updates one variable.",
    ),
    step(
        "The duality gap",
        "The primal objective is never below the optimum, and the dual objective is never above it. So the gap "
        "between them bounds the distance to the optimum. Here they meet at 6.699.",
        _FEW,
        lab("solver-steps", "objectives", {"solver": "smo", "step": _LAST_STEP}),
        controls=("step",),
        question="Does every step of SMO improve both objectives?",
        answer="No. The dual objective rises at every step, but the primal objective can get worse.",
    ),
    step(
        "The interior-point method",
        r"Each iteration is a Newton step on all the $\alpha_i$ at once. A barrier term keeps them inside their "
        "bounds, and its weight falls to zero. About a dozen iterations are enough.",
        _FEW,
        lab("solver-steps", "step", {"solver": "qp", "step": 1}),
        controls=("step",),
        plays=True,
        question="Each iteration solves a linear system with a row for each point. Is that a problem?",
        answer="Yes, for a large training set: with $m$ points, a dense system takes about $m^3$ operations and $m^2$ "
        "numbers in memory.",
    ),
    step(
        "PEGASOS",
        r"An online solver draws one point at each step $t$, and takes a subgradient step on its loss. PEGASOS uses "
        r"the step size $\eta = 1/(2 \lambda t)$. This point violates the margin, so $w$ moves to reduce its loss.",
        _FEW,
        lab("solver-steps", "step", {"solver": "pegasos", "step": 20}),
        Then(options={"step": 23}),
        controls=("step",),
        question="What does the step do if the point lies outside the margin?",
        answer=r"Its hinge loss is zero, so only the penalty acts: $w$ shrinks by the factor $1 - 2 \lambda \eta$.",
    ),
    step(
        "A fixed step size fails",
        "One point gives only a noisy estimate of the gradient. With a fixed step size, $w$ keeps jumping about the "
        "optimum, and more iterations do not bring the objective closer to it.",
        _FEW,
        lab(
            "solver-steps",
            "step-rules",
            {"solver": "pegasos", "step_rule": "fixed", "step": _LAST_STEP},
            hidden_curves=frozenset({"sqrt", "inverse"}),
        ),
        Then(options={"step_rule": "inverse"}, view={"hidden_curves": frozenset()}),
        controls=("step_rule",),
        question="How should the step size depend on the iteration $t$?",
        answer=r"It must decrease. Steps proportional to $1/\sqrt{t}$ converge, and steps proportional to $1/t$ "
        "converge faster, since the objective is strongly convex in $w$.",
    ),
    step(
        "Learning from a stream",
        r"Online gradient descent (OGD) uses steps proportional to $1/\sqrt{t}$, and needs no stored training set. "
        "Here 600 points arrive, and each is used once. In all, 45 are misclassified on arrival.",
        _FEW,
        lab("solver-steps", "objectives", {"solver": "ogd", "stream": True, "step": 10}),
        controls=("step",),
        plays=True,
    ),
    step(
        "Rates of convergence",
        "The offline solvers, SMO and interior point, reach the optimum in a few expensive iterations. The online "
        "solvers need many cheap ones, and PEGASOS converges faster than OGD.",
        LABS["solver-race"].example(),
        lab("solver-race", "rates", {"page": "iterations"}, layers=PLAIN),
        Then(view={"shown_plot": "error"}),
        question="Do the last digits of the objective matter for the test error?",
        answer="Hardly. Once a solver stays within 1% of the optimal objective, its test error is within one "
        "percentage point of the optimum's 4%.",
    ),
    step(
        "Time against sample size",
        r"This experiment times each solver to a fixed accuracy $\varepsilon$, on larger and larger training sets. It "
        "runs now, on this computer, so the times vary.",
        _MANY,
        lab("solver-race", "sweep", {"page": "sweep"}, layers=PLAIN),
        controls=("accuracy",),
        question="Why does the time of the offline solvers grow faster?",
        answer="An offline iteration works on all $m$ points. With a linear kernel, an online step uses one point, "
        "whatever $m$ is.",
    ),
    step(
        "Three sources of error",
        r"The expected loss on new points has three parts. Here the approximation error, due to $\lambda$, is 0.18. "
        "The finite sample adds an estimation error of 0.06, and stopping early an optimisation error of 0.09.",
        from_points(),
        lab("error-sources", "iterations", {"lambda": 0.03, "size": 40, "iterations": 50}),
        Then(options={"iterations": 10_000}),
        controls=("iterations",),
        question="Which error disappears with $T = 10000$ iterations?",
        answer="Only the optimisation error. The total stops at 0.25, and further iterations cannot lower it.",
    ),
    step(
        "Reduce the total",
        r"A smaller $\lambda$ lowers the approximation error, but raises the estimation error.",
        from_points(),
        lab("error-sources", "lambda", {"lambda": 0.03, "size": 40, "iterations": 10_000}),
        Then(options={"lambda": 0.005, "size": 400}),
        controls=("lambda", "size"),
        goal=(Condition("total.mean", "<", 0.2, "lab", "Expected loss"),),
        question=r"Can $\lambda$ alone meet the goal?",
        answer=r"No, it also takes more data. With $m = 400$ points the estimation error is small, so $\lambda$ can "
        "fall to $0.005$, and the expected loss to 0.18.",
    ),
    step(
        "The best λ",
        r"If a predictor $w_0$ does well, the excess loss is bounded by a multiple of $\lambda \Vert w_0 \Vert^2 + "
        r"1/(\lambda m)$. Balancing the two terms suggests a $\lambda$ proportional to $1/\sqrt{m}$. The measured best "
        "falls too.",
        from_points(),
        lab("error-sources", "best-lambda", {"page": "best-lambda"}),
    ),
    step(
        "More data, less work",
        "To reach a test error of 12%, PEGASOS needs about 3,600 iterations with 300 points, and about 610 with "
        "10,000. More data leaves less estimation error, so the optimisation can be less accurate.",
        from_points(),
        lab("more-data", "iterations", {"target": 0.12}),
        Then(view={"shown_plot": "learning-curves"}),
        controls=("target",),
        question="Why is the target never reached with $m = 50$ points?",
        answer="The test error levels off above it. The estimation error alone is too large, so only more data helps.",
    ),
)
