"""Seeded problems for the engine's tests, and checks of a solution that use none of the engine's own."""

import warnings

import numpy as np

from support import shared
from svmlab.engine.base.errors import SvmLabWarning
from svmlab.engine.base.task import Task
from svmlab.engine.data.training_set import TrainingSet
from svmlab.engine.svm.settings import Settings
from svmlab.engine.svm.train import train

EXACT_SOLVERS = ["auto", "smo", "qp"]


def blobs(seed, rows=60, features=2, classes=2, apart=1.2):
    random = np.random.default_rng(seed)
    y = random.permutation(rows) % classes
    centres = random.normal(size=(classes, features))
    centres *= apart / np.linalg.norm(centres - centres.mean(axis=0), axis=1).mean()
    return centres[y] - centres.mean(axis=0) + random.normal(size=(rows, features)), y


def wave(seed, rows=60, features=2):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, features))
    return X, np.sin(2 * X[:, 0]) + X[:, -1] / 2 + 0.2 * random.normal(size=rows) + 3


def iris():
    cells = np.loadtxt(shared("data/iris.csv"), delimiter=",", skiprows=1, dtype=str)
    return cells[:, :-1].astype(float), cells[:, -1]


def posed(X, y, weights=None, **values):
    settings = Settings().changed(**values)
    return TrainingSet.of(X, y, settings.task, weights), settings


def fitted(X, y, previous=None, **values):
    return train(*posed(X, y, **values), previous)


def quiet_fit(estimator, X, y):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SvmLabWarning)
        return estimator.fit(X, y)


def notices(fit):
    return {notice.kind for notice in fit.model.outcome.notices}


def kkt_violation(fit):
    """The worst breach of the optimality conditions by a one-machine model, after asserting that it is feasible."""
    model, problem = fit.model, fit.binary_fits[0].problem
    coef = np.zeros(len(problem.y))
    coef[model.support] = model.coef[0]
    low, high, tube = -problem.cost, problem.cost, problem.epsilon or 0.0
    if problem.task.is_classification:
        low, high = np.where(problem.y > 0, 0, low), np.where(problem.y > 0, high, 0)
    assert (low <= coef).all() and (coef <= high).all()
    assert abs(coef.sum()) <= 1e-9 * np.abs(coef).sum() if problem.fit_intercept else model.bias[0] == 0
    residual = problem.y - model.decision_values(fit.sample.X)[:, 0]
    would_rise = np.where(coef < high, residual - np.where(coef >= 0, tube, -tube), 0)
    would_fall = np.where(coef > low, np.where(coef > 0, tube, -tube) - residual, 0)
    return max(would_rise.max(), would_fall.max(), 0)


def tube(epsilon):
    """The keywords that make a `Problem` a regression, or none where `epsilon` is None."""
    return {} if epsilon is None else {"task": Task.REGRESS, "epsilon": epsilon}
