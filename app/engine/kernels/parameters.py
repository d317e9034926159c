"""How a kernel declares a parameter, and the three parameters that LIBSVM's kernels share."""

from dataclasses import dataclass

from ..base import limits
from ..base.parameters import Parameter


@dataclass(frozen=True, kw_only=True)
class KernelParameter(Parameter):
    """A number in a kernel's formula. Its name is a lower-case identifier that no other setting or flag has."""

    symbol: str  # in LaTeX
    in_legend: bool = True  # whether a legend that names the model gives its value


GAMMA = KernelParameter(
    name="gamma",
    title="γ",
    symbol=r"\gamma",
    help="The kernel coefficient. A larger γ gives a narrower Gaussian kernel, and a more flexible model.",
    kind="number",
    default="scale",
    positive=True,
    slider=(1e-3, 1e3),
    logarithmic=True,
    choices={"scale": "1 / (features × variance)", "auto": "1 / features"},
)
DEGREE = KernelParameter(
    name="degree",
    title="Degree",
    symbol="p",
    help="The degree of the polynomial kernel.",
    kind="integer",
    default=3,
    low=1,
    high=limits.DEGREE,
    slider=(1, 10),
)
COEF0 = KernelParameter(
    name="coef0",
    title="c₀",
    symbol="c_0",
    help="The constant added to the dot product. In the polynomial kernel it weights the terms of lower degree.",
    kind="number",
    default=0.0,
    slider=(-3, 3),
    in_legend=False,
)
