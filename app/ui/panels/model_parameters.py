"""The model form's controls that are not simply one of the engine's settings."""

from dataclasses import replace

from ...engine.base.parameters import Parameter
from ...engine.kernels import KERNELS
from ...engine.svm.lambda_conventions import CONVENTIONS
from ...engine.svm.setting_parameters import PARAMETERS
from ...engine.svm.settings import DEFAULT_NU

EXPRESSION = Parameter(
    name="expression",
    title="K =",
    help="A formula in a·b and ‖a − b‖, such as (1 + a.b)^2 or exp(-||a-b||^2/2), or in named kernels, such as "
    "0.5*rbf + linear. The symbols γ, σ, c and p get sliders.",
    kind="text",
    default="(1 + a·b)^2",
)
KERNEL = replace(
    PARAMETERS["kernel"],
    kind="choice",
    help="The inner product of two points in the feature space. It decides which shapes the boundary can take.",
    choices={**{name: kernel.title for name, kernel in KERNELS.items()}, EXPRESSION.name: "Expression…"},
)
SIGMA = Parameter(
    name="sigma",
    title="σ",
    help="The width in the kernel's formula. γ = 1/(2σ²), so changing one changes the other.",
    kind="number",
    default=1.0,
    low=1e-40,
    high=1e40,
    slider=(0.03, 30),
    logarithmic=True,
)
NU = replace(PARAMETERS["nu"], default=DEFAULT_NU)  # its field cannot be left empty
LAMBDA = Parameter(
    name="lambda",
    title="λ",
    help="The weight of the penalty ‖w‖². It is inversely proportional to C, so changing one changes the other.",
    kind="number",
    default=1.0,
    positive=True,
    slider=(1e-9, 1e3),
    logarithmic=True,
)
CONVENTION = Parameter(
    name="convention",
    title="Form",
    help="Textbooks write the objective in three forms, and each has its own λ for the same C.",
    kind="choice",
    default="mean",
    choices={name: convention.title for name, convention in CONVENTIONS.items()},
)
CLASS_WEIGHTS = Parameter(
    name="class_weight",
    title="Weights",
    help="A class's weight multiplies C for its points. Balanced weights are inversely proportional to the sizes of "
    "the classes, so that a rare class counts as much as a common one.",
    kind="choice",
    default="none",
    choices={"none": "Equal", "balanced": "Balanced", "typed": "Typed for each class"},
)
