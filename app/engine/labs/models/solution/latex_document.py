"""The whole worked solution as a LaTeX document that needs only the packages of a minimal installation."""

import re
import unicodedata

import numpy as np

from .answer import write_answer, write_sides
from .derivation import write_derivation
from .exercise import DATA, FEW_POINTS, Exercise
from .paragraphs import LatexParagraph, Style
from .problems import write_dual, write_primal
from .remarks import remarks_on
from .tables import GramMatrix, table_columns

_MOST_ROWS = 200
_SYMBOLS = str.maketrans({"α": r"$\alpha$", "β": r"$\beta$", "≤": r"$\leq$", "−": "$-$"})
_PLAIN_ACCENTS = frozenset("\u0300\u0301\u0302\u0303\u0308\u0327")  # which pdfLaTeX puts on the letters of Latin-1
# TeX cannot break a line between \left and \right, so a long sum in brackets would run off the page.
_STRETCHED = re.compile(r"\\(?:left|right)(?=[()])")


def latex_document(exercise: Exercise, with_solution: bool = True) -> str:
    """Without the solution it is an exercise: the points, the two problems and the Gram matrix."""
    sections = {
        "Points": _table(exercise, with_solution),
        "Primal problem": _paragraphs(write_primal(exercise)),
        "Dual problem": _paragraphs(write_dual(exercise)),
        "Gram matrix": _gram_matrix(exercise),
    }
    if with_solution:
        remarks = LatexParagraph(remarks_on(exercise).translate(_SYMBOLS))
        sections["Derivation"] = _paragraphs(write_derivation(exercise))
        sections["Solution"] = _paragraphs([*write_answer(exercise), remarks])
    body = "\n\n".join(f"\\section*{{{title}}}\n{text}" for title, text in sections.items() if text)
    lines = [
        r"\documentclass{article}",
        r"\usepackage{amsmath,longtable}",
        *_placeholders(body),
        r"\setlength{\parskip}{0.6em}",
        r"\begin{document}",
        r"\raggedright",
        "",
        body,
        "",
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"


def _paragraphs(paragraphs: list[LatexParagraph]) -> str:
    texts = (rf"\textbf{{{each.latex}}}" if each.style is Style.HEADING else each.latex for each in paragraphs)
    return _STRETCHED.sub("", "\n\n".join(texts))


def _table(exercise: Exercise, with_solution: bool) -> str:
    columns = [column for column in table_columns(exercise, latex=True) if with_solution or column.is_given]
    count, caption = len(exercise.rows), [] if exercise.is_regression else [write_sides(exercise)]
    indices = np.arange(count)
    if count > _MOST_ROWS:
        indices = (exercise.optimum.support if with_solution else indices)[:_MOST_ROWS]
        kind = "support vectors" if with_solution else "points"
        caption.append(LatexParagraph(f"Of the {count:,} points, the table lists the first {len(indices)} {kind}."))
    rows = [[column.title for column in columns], *([column.cell(i) for column in columns] for i in indices.tolist())]
    header, *body = (" & ".join(f"${cell}$" for cell in row) + r" \\[2pt]" for row in rows)
    table = [rf"\begin{{longtable}}{{{'c' * len(columns)}}}", header, r"\hline\endhead", *body, r"\end{longtable}"]
    return "\n".join([_paragraphs(caption), *table])


def _gram_matrix(exercise: Exercise) -> str:
    if len(exercise.rows) > FEW_POINTS:
        return ""
    values = GramMatrix.of(exercise).values
    rows = (" & ".join(DATA.decimal(value, 3 if abs(value) < 1 else 4) for value in row) + r" \\" for row in values)
    return "\n".join([r"\[ K = \begin{pmatrix}", *rows, r"\end{pmatrix} \]"])


def _placeholders(body: str) -> list[str]:
    """pdfLaTeX stops at a character that its fonts lack, so such a one prints as its code. XeLaTeX needs no help."""
    codes = sorted({f"{ord(character):04X}" for character in body if not _is_printable_by_pdflatex(character)})
    declarations = [rf"\DeclareUnicodeCharacter{{{code}}}{{[U+{code}]}}" for code in codes]
    return [r"\ifdefined\DeclareUnicodeCharacter", *declarations, r"\fi"] if codes else []


def _is_printable_by_pdflatex(character: str) -> bool:
    parts = unicodedata.normalize("NFD", character)
    is_accented_letter = parts[0].isascii() and set(parts[1:]) <= _PLAIN_ACCENTS
    return character in "ßæÆøØåÅ" or (ord(character) < 256 and is_accented_letter)
