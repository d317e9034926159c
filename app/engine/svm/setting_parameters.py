"""The declaration of each setting, from which its validation, flag and control follow."""

from ..base.parameters import Parameter
from ..base.task import Task
from ..kernels import KERNELS, kernel_parameters
from ..losses import LOSSES
from ..losses.hinge import HINGE
from ..solvers import SOLVERS
from ..solvers.auto import AUTO

KERNEL_PARAMETERS = kernel_parameters()
KERNEL_SETTINGS = frozenset({"kernel", *KERNEL_PARAMETERS})  # all the settings that decide K

PARAMETERS = {
    parameter.name: parameter
    for parameter in (
        Parameter(
            name="task",
            title="Task",
            help="Predict a class or a number, or detect points that are unlike the training points.",
            kind="choice",
            default=Task.CLASSIFY.value,
            choices={task.value: task.title() for task in Task},
        ),
        Parameter(
            name="kernel",
            title="Kernel",
            help=f"The similarity of two points: {', '.join(KERNELS)}, or a formula such as (1 + a·b)^2.",
            kind="text",
            default="rbf",
        ),
        *KERNEL_PARAMETERS.values(),
        Parameter(
            name="C",
            title="C",
            help="The cost of slack. A larger C fits the training points more closely, with a narrower margin.",
            kind="number",
            default=1.0,
            high=1e100,
            positive=True,
            slider=(1e-3, 1e6),
            logarithmic=True,
        ),
        Parameter(
            name="hard_margin",
            title="Hard margin",
            help="Allow no slack at all, as if C were infinite.",
            kind="switch",
            default=False,
        ),
        Parameter(
            name="epsilon",
            title="ε",
            help="The half-width of the ε-tube, inside which a residual has no loss.",
            kind="number",
            default=0.1,
            low=0,
            slider=(1e-3, 10),
            logarithmic=True,
        ),
        Parameter(
            name="nu",
            title="ν",
            help=(
                "An upper bound on the share of margin errors or outliers, and a lower bound on the share of support "
                "vectors. It takes the place of C in classification, and of ε in regression."
            ),
            kind="number",
            default=None,
            high=1,
            positive=True,
            slider=(0.01, 1),
        ),
        Parameter(
            name="loss",
            title="Loss",
            help="The loss function of a training point. The hinge loss gives an SVM.",
            kind="choice",
            default=HINGE.name,
            choices={name: loss.form(Task.CLASSIFY).full_title for name, loss in LOSSES.items()},
        ),
        Parameter(
            name="solver",
            title="Solver",
            help="The method that minimises the objective.",
            kind="choice",
            default=AUTO.name,
            choices={name: solver.title for name, solver in SOLVERS.items()},
        ),
        Parameter("fit_intercept", "Bias b", "Add an unpenalised constant b to f.", "switch", True),
        Parameter(
            name="max_iter",
            title="Iterations",
            help="The largest number of iterations for each optimisation problem.",
            kind="integer",
            default=None,
            low=1,
            high=1e15,
            slider=(1, 1e7),
            logarithmic=True,
        ),
        Parameter(
            name="batch_size",
            title="Batch",
            help="How many points an online solver samples for each step.",
            kind="integer",
            default=1,
            low=1,
            high=65536,
            slider=(1, 256),
            logarithmic=True,
        ),
        Parameter(
            name="multiclass",
            title="Classes",
            help="How binary classifiers are combined for more than two classes.",
            kind="choice",
            default="ovo",
            choices={"ovo": "One against one", "ovr": "One against the rest", "ecoc": "Output codes"},
        ),
        Parameter(
            name="scale",
            title="Scaling",
            help="Bring the features to comparable scales before the kernel is applied.",
            kind="choice",
            default="none",
            choices={"none": "None", "standard": "Standardise", "minmax": "To [−1, 1]"},
        ),
        Parameter(
            name="threshold",
            title="Threshold",
            help="The second of two classes is predicted where the decision value f is at least this.",
            kind="number",
            default=0.0,
            low=-1e100,
            high=1e100,
            slider=(-2, 2),
        ),
        Parameter("probability", "Probability", "Calibrate probabilities by Platt scaling.", "switch", False),
        Parameter("tol", "Tolerance", "The largest KKT violation to accept.", "number", 1e-3, positive=True),
        Parameter(
            name="random_state",
            title="Seed",
            help="The seed of sampling, folds and output codes.",
            kind="integer",
            default=0,
            low=0,
            high=2**32 - 1,
        ),
    )
}

CLASS_WEIGHT = Parameter("a class weight", "Weight", "Multiplies C for one class.", "number", 1.0, positive=True)

PYTHON_ONLY = {  # settings that have no flag and no control
    "break_ties": Parameter("break_ties", "Break ties", "Settle a tied vote by the decision values.", "switch", False),
    "cache_size": Parameter("cache_size", "Cache", "SMO's kernel cache, in MB.", "number", 200.0, positive=True),
}
