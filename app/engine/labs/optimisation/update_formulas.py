"""One iteration of each solver, in LaTeX. They hold symbols and no numbers, so that a drag does not change them."""

from collections.abc import Mapping
from typing import Any

from ...solvers.stepping import PairStep
from .objective import Objective
from .solver_profiles import SOLVER_PROFILES
from .step_rules import DECAYS, OnlineMethod, choose_method


def _two_rows(first: str, second: str) -> str:
    return rf"\begin{{array}}{{l}}{first}\\{second}\end{{array}}"


PAIR_UPDATE = _two_rows(
    r"\alpha_i \leftarrow \alpha_i + y_i\delta,\quad \alpha_j \leftarrow \alpha_j - y_j\delta,"
    r"\quad\text{clipped so that}\ 0 \le \alpha \le C",
    r"\delta = (E_j - E_i)/(K_{ii} + K_{jj} - 2K_{ij}),\quad E_k = f(x_k) - y_k",
)
_SINGLE_UPDATE = _two_rows(
    r"\alpha_i \leftarrow \alpha_i + (1 - y_i f(x_i))/K_{ii}", r"\text{clipped so that}\ 0 \le \alpha_i \le C"
)
_STEP_SIZES = {"fixed": r"\eta_1", "sqrt": r"\eta_1/\sqrt{t}", "inverse": r"\eta_1/t"}


def update_formula(solver: str, objective: Objective, method: OnlineMethod | None, batch_size: int) -> str:
    """Return the update that `solver` makes on this objective."""
    has_bias = objective.problem.fit_intercept
    if method is not None:
        return _online_update(objective, method, batch_size)
    if SOLVER_PROFILES[solver].step_type is PairStep:
        return PAIR_UPDATE if has_bias else _SINGLE_UPDATE
    equality = r",\quad \Sigma_i\, y_i\alpha_i = 0" if has_bias else ""
    return _two_rows(
        rf"\text{{Newton step on}}\quad y_i f(x_i) - 1 = u_i - v_i{equality}",
        r"\alpha_i u_i = \mu,\quad (C - \alpha_i) v_i = \mu,\quad u, v > 0,\quad \mu \to 0",
    )


def other_formulas(objective: Objective, options: Mapping[str, Any], batch_size: int) -> tuple[str, ...]:
    """The updates that one choice of a solver, or of a step rule, leads to."""
    changes = [*({"solver": name} for name in SOLVER_PROFILES), *({"step_rule": name} for name in DECAYS)]
    choices = ({**options, **change} for change in changes)
    formulas = (
        update_formula(each["solver"], objective, choose_method(objective, each), batch_size) for each in choices
    )
    return tuple(dict.fromkeys(formulas))


def _online_update(objective: Objective, method: OnlineMethod, batch_size: int) -> str:
    point = r"(x_i - \bar{x})" if objective.centred else "x_i" if objective.problem.linear else r"\phi(x_i)"
    mean = r"\text{mean}_i\ " if batch_size > 1 else ""
    weight = "c_i " if objective.weighted else ""
    update = rf"(1 - 2\lambda\eta_t)\, w_t + \eta_t\, {mean}{weight}y_i {point}\, \mathbb{{1}}[y_i f(x_i) < 1]"
    terms = [r"\eta_t = " + (r"1/(2\lambda t)" if method.is_pegasos_step else _STEP_SIZES[method.name])]
    if method.projected:
        update = rf"\Pi({update})"
        radius = r"\sqrt{C\, \Sigma\, c_i}" if objective.weighted else r"1/\sqrt{2\lambda}"
        terms.append(rf"\Pi:\ \|w\| \le {radius}")
    if objective.weighted:
        terms.append(r"c_i:\ \text{weight}")
    terms.append(r"\text{output:}\ " + (r"\Sigma\, t\, w_{t+1} / \Sigma\, t" if method.averaged else "w_{T+1}"))
    return _two_rows(f"w_{{t+1}} = {update}", r",\quad ".join(terms))
