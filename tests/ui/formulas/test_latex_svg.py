import pytest

from svmlab import SvmLabError
from svmlab.ui.formulas.latex_svg import latex_as_svg

NESTINGS = [
    "x^{@}", "x_{@}", "{@}", r"\frac{1}{@}", r"\sqrt{1 + @}", r"\sqrt[3]{1 + @}", r"\left(@\right)", r"\hat{@}",
    r"\phantom{@}", r"\underbrace{@}", r"\begin{matrix}@\end{matrix}", r"\frac 1 \left[@\right]",
]  # fmt: skip


def nested(pattern, levels):
    return pattern.replace("@", nested(pattern, levels - 1)) if levels else "x"


@pytest.mark.parametrize("pattern", NESTINGS)
def test_every_way_of_nesting_is_limited(pattern):
    assert latex_as_svg(f"a + {nested(pattern, 2)}", 15).count(b"<path") >= 2
    with pytest.raises(SvmLabError, match="nested too deeply"):
        latex_as_svg(nested(pattern, 22), 15)


@pytest.mark.parametrize(
    "latex",
    [
        r"\def\a{\a\a}\a",
        r"\newcommand{\a}[1]{#1#1}" + nested(r"\a{@}", 40),
        r"x % \tag{\$" + nested("x^{@}", 22) + r"\$}",
        r"\left(\rule{1em}{400in}\right)",
        "{" * 2000 + "}" * 2000,
        "x" * 6000,
        r"\frac{",
    ],
    ids=["def", "newcommand", "tag", "rule", "recursion", "long", "malformed"],
)
def test_other_formulas_that_would_hang_or_fail_are_refused(latex):
    with pytest.raises(SvmLabError):
        latex_as_svg(latex, 15)


def test_a_newer_ziamath_is_used_through_public_names_only(monkeypatch):
    known = latex_as_svg(r"\frac{a}{b}", 15)
    monkeypatch.setattr("ziamath.__version__", "99.0")
    monkeypatch.delattr("ziamath.tex.tex2mml")
    assert latex_as_svg(r"\frac{a}{b}", 15) == known
    with pytest.raises(SvmLabError, match="nested too deeply"):
        latex_as_svg(nested("x^{@}", 22), 15)
