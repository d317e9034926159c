"""My solver for SVM Lab. Edit this file and save it, and the plots follow.

Minimise   lam * |w|^2 + mean(max(0, 1 - y * (X @ w + b)))

X    has shape (m, d), with one point in each row.
y    has shape (m,), and each label is +1 or -1.
lam  is the regularisation parameter. The PEGASOS paper's lambda is 2 * lam.

Yield (w, b) after each step: w of shape (d,), and b a number (0 for no bias).
The loop may be endless, since SVM Lab takes only as many steps as it needs.
Anything that you print appears in the tab Output.
"""

import numpy as np


def objective(w, b, X, y, lam):
    return lam * (w @ w) + np.maximum(0, 1 - y * (X @ w + b)).mean()


def solve(X, y, lam):
    """Random search: try a random move, and keep it if the objective falls. Replace this with a better method."""
    rng = np.random.default_rng(0)
    w, b = np.zeros(X.shape[1]), 0.0
    best = objective(w, b, X, y, lam)
    while True:
        new_w, new_b = w + 0.1 * rng.normal(size=len(w)), b + 0.1 * rng.normal()
        value = objective(new_w, new_b, X, y, lam)
        if value < best:
            w, b, best = new_w, new_b, value
        yield w, b
