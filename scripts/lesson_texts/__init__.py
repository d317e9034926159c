"""The steps of the bundled lessons, a module for each.

A number that a step measures is written in digits, outside any formula, and tests/lesson_claims/ must compute it.
A setting to try goes inside a formula.
"""

# The layers for a canvas that rings and crosses would crowd.
PLAIN = frozenset({"shading", "boundary"})
