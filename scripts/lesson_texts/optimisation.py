"""Offline and online solvers, and why the error that matters is the one on new points."""

from svmlab.engine.document.create import from_example, from_points
from svmlab.engine.document.lesson import Step

from . import PLAIN

_FEW = from_example("overlap", 40, 0.6, kernel="linear", C=0.5)
_MANY = from_example("overlap", 200, kernel="linear", C=0.3)

STEPS = (
    Step(
        "The problem to solve",
        r"Minimise $\frac{1}{2} \Vert w \Vert^2 + C \sum \xi_i$, where $y_i f(x_i) \geq 1 - \xi_i$ and $\xi_i \geq 0$. "
        r"At the optimum each slack is the hinge loss $\max(0, 1 - y_i f(x_i))$, so the constraints can go. "
        "The least value here is 6.699.",
        _FEW,
        controls=("C", "solver"),
        layers=PLAIN | {"margins", "support", "slack"},
        question="Could another solver get stuck in a local minimum?",
        answer="No. The objective is convex, so every local minimum is global. Solvers differ in how fast they "
        "approach it.",
    ),
    Step(
        "SMO: a pair at a time",
        r"The dual problem has an $\alpha_i$ between $0$ and $C$ for each point, with $\sum y_i \alpha_i = 0$. SMO "
        "picks a pair that breaks the conditions for an optimum, and solves for it exactly. Press Play.",
        _FEW,
        "solver-steps",
        {"solver": "smo", "step": 3},
        ("step",),
        question=r"Why a pair, and not one $\alpha$ at a time?",
        answer="One alone cannot move without breaking that sum. The sum comes from the bias: without $b$, one will "
        "do.",
    ),
    Step(
        "Knowing when to stop",
        "The primal objective is never under the optimum, and the dual is never over it. So their gap proves how near "
        "we are, with no need to know the answer. Here they meet at 6.699.",
        _FEW,
        "solver-steps",
        {"solver": "smo", "step": 1000},
        ("step",),
        question="Does each step of SMO improve both?",
        answer="No. The dual rises at every step, but the primal can get worse on the way.",
    ),
    Step(
        "Interior point: all at once",
        r"An interior-point method moves every $\alpha$ by one Newton step, while a fading barrier holds them off "
        "their bounds. It needs only a dozen iterations or so, but in general each solves a system as "
        "large as the sample.",
        _FEW,
        "solver-steps",
        {"solver": "qp", "step": 4},
        ("step",),
        question="What does that mean for a million points?",
        answer="A dense system of that size takes about $m^3$ operations and $m^2$ numbers: far too many.",
    ),
    Step(
        "PEGASOS: a point at a time",
        r"An online solver draws one point and takes a subgradient step: $w$ shrinks by $2 \lambda \eta w$, and gains "
        r"$\eta y x$ if $y f(x) < 1$, with $x$ measured from the mean point. With a linear kernel, a step costs the "
        r"same however many points there are. PEGASOS's step size is $\eta = 1/(2 \lambda t)$.",
        _FEW,
        "solver-steps",
        {"solver": "pegasos", "step": 20},
        ("step",),
        question="Why must the steps get smaller?",
        answer="One point gives only a noisy guess at the gradient. With steps of a fixed size, $w$ would jitter "
        "about the optimum for ever.",
    ),
    Step(
        "Learning from a stream",
        r"Online gradient descent does the same with steps that fall as $1/\sqrt{t}$. It needs no stored sample: here "
        "600 new points arrive, and each is seen once. By the end it has misclassified 45 of them as they "
        "arrived. Press Play.",
        _FEW,
        "solver-steps",
        {"solver": "ogd", "stream": True, "step": 60},
        ("solver", "stream", "step"),
    ),
    Step(
        "Few expensive steps, or many cheap ones",
        r"To come within $\varepsilon$ of the optimum takes on the order of $\log \log (1/\varepsilon)$ "
        r"interior-point steps, $\log(1/\varepsilon)$ sweeps of SMO, $1/(\lambda \varepsilon)$ steps of PEGASOS, or "
        r"$1/\varepsilon^2$ of gradient descent.",
        _MANY,
        "solver-race",
        {"page": "iterations"},
        ("page",),
        PLAIN,
        question="Look at the test error. Do the last digits of the objective matter?",
        answer="Hardly. Once a solver stays within 1% of the optimum, its test error is within one percentage "
        "point of the optimum's 14%.",
    ),
    Step(
        "The break-even",
        "An offline step gets more expensive as the sample grows, and a linear online step does not. This sweep times "
        "each solver to a fixed accuracy on ever more points. It runs now, on this computer, so it takes some seconds "
        "and its figures vary.",
        _MANY,
        "solver-race",
        {"page": "sweep"},
        ("accuracy",),
        PLAIN,
        question="Which way should the break-even move if you ask for more accuracy?",
        answer="Towards more points. Each digit multiplies an online solver's work, and only adds to an offline one's.",
    ),
    Step(
        "Three sources of error",
        "What counts is the expected loss on new points. Here 0.18 of it is approximation error, which even endless "
        "data would leave at this λ. The finite sample adds 0.06 of estimation error, and stopping early 0.09 of "
        "optimisation error.",
        from_points(),
        "error-sources",
        {"lambda": 0.03, "size": 40, "iterations": 50},
        ("lambda", "size", "iterations"),
        question="Allow $10000$ iterations. Which of the errors goes?",
        answer="Only the optimisation error. The total stops at 0.25, and more work cannot help: it takes more points.",
    ),
    Step(
        "Balancing them",
        r"If some $w_0$ does well, the excess loss over it is at most of the order of $\lambda \Vert w_0 \Vert^2 + "
        r"1/(\lambda m)$ plus the optimisation error. So $\lambda$ trades approximation for estimation. On 20 points "
        "the best here is 0.1.",
        from_points(),
        "error-sources",
        {"lambda": 0.1, "size": 20, "iterations": 10_000},
        ("lambda", "size"),
        question=r"Where is the best $\lambda$ for $1000$ points?",
        answer=r"Far lower, at 0.003. Keeping each term under $\varepsilon$ takes on the order of "
        r"$\Vert w_0 \Vert^2 / \varepsilon^2$ points, so a wide margin needs fewer.",
    ),
    Step(
        "More data, less work",
        "Fix the test error that you want: 12%. PEGASOS needs about 3,600 steps to reach it with 300 points, and about "
        "610 with 10,000. More data leaves less estimation error, so the optimisation can be rougher.",
        from_points(),
        "more-data",
        {"target": 0.12},
        ("target",),
        question="How many steps does it need with $100$ points?",
        answer="No number will do: even the exact optimum misses the target. That is the data-bounded regime. Lower "
        "the target, and it spreads to larger samples.",
    ),
)
