"""LaTeX as SVG. The typesetter takes half a second to load, and up to a tenth for each formula."""

ANY_COLOUR = "#010203"


def latex_as_svg(latex: str, size: float) -> bytes:
    import ziamath

    ziamath.config.svg2 = False  # QtSvg reads SVG Tiny only
    return str(ziamath.Latex(latex, size=size, color=ANY_COLOUR, inline=True).svg()).encode()
