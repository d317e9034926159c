"""Choosing C or nu, the kernel's parameters and epsilon by cross-validation, and scoring that choice honestly.

The search runs once on all the folds, which gives the settings. It runs again without each fold in turn, and that fold
is predicted with what was chosen without it: nested cross-validation. An inner search is cross-validated on the
remaining folds, so a model trained without folds j and k serves two searches, and is trained once.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import Ints
from ..base.errors import SvmLabError
from ..base.wording import format_count
from ..data.training_set import TrainingSet
from ..runtime.cores import run_all
from ..runtime.work import Progress, Work, WorkRunner, run_as_part
from .held_out import METRICS, HeldOut, Metric, default_metric
from .held_out_split import Split
from .setting_parameters import PARAMETERS
from .settings import Settings
from .train import suits_threads
from .tuning_gain import Gain, judge_gain
from .tuning_grid import PROBLEM_WORK, WORK_PER_SECOND, Cell, Grid, describe_choice, work_of
from .tuning_record import Choice, TuningRecord, fold_digest
from .validation import DEFAULT_FOLDS, assign_folds, check_rows, fit_fold, fold_count, pool, predict_held_out

_BUDGET = 4 * WORK_PER_SECOND  # of the search on all the folds; the inner searches together take about twice as much
_FEWEST_CELLS, _MOST_CELLS = 9, 48
_COARSE_SHARE = 0.65


@dataclass(frozen=True, eq=False, kw_only=True)
class Tuning:
    """The outcome of a search."""

    settings: Settings  # with the chosen values
    record: TuningRecord
    metric: Metric
    held_out: HeldOut  # by nested cross-validation: report its scores
    selection_score: float  # the best score of the search, which is optimistically biased
    tried: int
    notes: tuple[str, ...] = ()
    previous: HeldOut | None = None  # of the settings before the search, on the same folds, if they were others
    is_unchanged: bool = False  # the search chose the settings that were in use

    @property
    def chosen(self) -> Choice:
        return self.record.chosen

    @property
    def score(self) -> float:
        return self.held_out.score(self.metric.name)

    @property
    def gain(self) -> Gain | None:
        return None if self.previous is None else judge_gain(self.previous, self.held_out, self.metric)

    @property
    def verdict(self) -> str:
        """What the search achieved, in a sentence."""
        metric, score, gain = self.metric, self.metric.format(self.score), self.gain
        if self.previous is None or gain is None:
            verb = "kept" if self.is_unchanged else "chose"
            return f"Tuning {verb} {describe_choice(self.chosen)}: the nested {metric.title} is {score}."
        before = metric.format(self.previous.score(metric.name))
        if gain is Gain.BETTER:
            return f"Tuning improved the {metric.title} from {before} to {score}, by nested cross-validation."
        finding = "Undo restores your settings" if gain is Gain.WORSE else "the difference is within the noise"
        return (
            f"Tuning found no {'' if gain is Gain.WORSE else 'real '}improvement: the {metric.title} was {before}, "
            f"and is {score} by nested cross-validation; {finding}."
        )

    @property
    def summary(self) -> str:
        metric, baseline = self.metric, self.held_out.of_baseline().score(self.metric.name)
        return (
            f"Chose {describe_choice(self.chosen)} from {format_count(self.tried, 'candidate')}. "
            f"By {self.held_out.method}, the {metric.title} is {metric.format(self.score)} "
            f"(baseline {metric.format(baseline)})."
        )


def metric_for(sample: TrainingSet, name: str | None) -> Metric:
    """The metric of this name, or the default for the sample."""
    if name is None:
        return default_metric(sample.task, sample.y, sample.weights)
    suitable = [metric.name for metric in METRICS.values() if metric.task is sample.task]
    if name not in suitable:
        task = "regression" if sample.task.is_regression else "classification"
        raise SvmLabError(f"There is no metric {name!r} for {task}. Choose from {', '.join(suitable)}.")
    return METRICS[name]


def tune(
    sample: TrainingSet,
    settings: Settings,
    *,
    fixed: Collection[str] = (),
    metric: str | None = None,
    folds: int = DEFAULT_FOLDS,
    grid: Grid | None = None,
) -> Work[Tuning]:
    """Search the settings that are not `fixed`, or else a given `grid`. It uses every row, and fewer cells for many."""
    check_rows(sample)
    grid = grid or Grid.standard(sample, settings, fixed)
    if not grid.axes:
        raise SvmLabError("There is nothing to tune: C and the kernel's parameters are fixed, or this model has none.")
    count = fold_count(sample, folds)
    assigned = assign_folds(sample, count, settings.random_state)
    scorer = _Scorer(sample, settings.changed(probability=False), grid, metric_for(sample, metric), assigned)

    losses = yield from run_as_part(_search(scorer, range(count), _BUDGET), 0, count + 1)
    best = grid.best(losses.items())
    if math.isinf(losses[best]):
        raise SvmLabError(f"No candidate could be trained. {scorer.first_error}".strip())
    fold_choices = []
    for fold in range(count):
        # Its fits are fewer and smaller. In proportion to their work, it tries about as many cells.
        budget = _BUDGET * (count - 1) / count * (max(count - 2, 1) / (count - 1)) ** 2
        others = [other for other in range(count) if other != fold]
        inner = yield from run_as_part(_search(scorer, others, budget), fold + 1, count + 1)
        fold_choices.append(grid.choice(grid.best(inner.items())))

    record = TuningRecord(
        kernel=settings.kernel,
        chosen=grid.choice(best),
        fold_choices=tuple(fold_choices),
        digest=fold_digest(sample.y, assigned),
    )
    tuned = settings.changed(**record.chosen)
    for _ in (last := WorkRunner(predict_held_out(sample, tuned.without_threshold, record, count))):
        yield Progress(1.0)
    # Every search used the given threshold, so it is part of what the nested predictions judge.
    nested = replace(last.result, nested_and_adopted=None).at_threshold(tuned.threshold)
    return Tuning(
        settings=tuned,
        record=record,
        metric=scorer.metric,
        held_out=nested,
        selection_score=scorer.metric.loss(losses[best]),  # the map from a score to a loss is its own inverse
        tried=len(losses),
        notes=(*_edge_notes(grid, best), *nested.notes),
    )


@dataclass(frozen=True, eq=False)
class _Trial:
    """One fit of a search: its predictions for the rows that it did not see, unless it failed, and its work."""

    held_out: HeldOut | None
    rows: Ints
    work: float


class _Scorer:
    """Cross-validates a cell on any subset of the folds, and trains no model twice."""

    def __init__(self, sample: TrainingSet, settings: Settings, grid: Grid, metric: Metric, assigned: Ints) -> None:
        self.grid, self.metric, self.first_error = grid, metric, ""
        self._sample, self._settings, self._assigned = sample, settings, assigned
        self._trials: dict[tuple[Cell, frozenset[int]], _Trial] = {}

    def score(self, cell: Cell, folds: Sequence[int]) -> Work[tuple[float, float]]:
        """The loss, which is infinite where a fit fails, and the work, whether or not it was done before."""
        unused = frozenset(range(int(self._assigned.max()) + 1)).difference(folds)
        threaded = suits_threads(self._settings, len(self._sample.y))
        trials = yield from run_all([self._trial(cell, unused | {fold}) for fold in folds], threaded)
        work, parts, rows = sum(trial.work for trial in trials), [], []
        for fold, trial in zip(folds, trials, strict=True):
            if trial.held_out is None:
                return math.inf, work
            in_fold = self._assigned[trial.rows] == fold
            parts.append(trial.held_out.rows(in_fold))
            rows.append(trial.rows[in_fold])
        loss = self.metric.loss(self.metric.compute(pool(parts, rows)))
        return math.inf if math.isnan(loss) else loss, work

    def _trial(self, cell: Cell, left_out: frozenset[int]) -> Work[_Trial]:
        if (key := (cell, left_out)) not in self._trials:
            split = Split.of(self._sample, np.isin(self._assigned, list(left_out)))
            try:
                fitted = yield from fit_fold(split, self._settings.changed(**self.grid.choice(cell)))
                self._trials[key] = _Trial(fitted.held_out, split.held_rows, work_of(fitted.fit))
            except SvmLabError as error:
                self.first_error = self.first_error or str(error)
                self._trials[key] = _Trial(None, split.held_rows, PROBLEM_WORK)
        return self._trials[key]


def _search(scorer: _Scorer, folds: Sequence[int], budget: float) -> Work[dict[Cell, float]]:
    """The losses of the cells that it tries: always the nearest to the best so far, in coarse steps and then fine."""
    grid, losses, spent, share = scorer.grid, dict[Cell, float](), 0.0, 0.0
    while share < 1:
        if (cell := grid.next_cell(losses.items(), coarse=share < _COARSE_SHARE)) is None:
            break
        for _ in (runner := WorkRunner(scorer.score(cell, folds))):
            yield Progress(share)
        losses[cell], work = runner.result
        spent += work
        share = min(len(losses) / _FEWEST_CELLS, max(spent / budget, len(losses) / _MOST_CELLS))
    return losses


def _edge_notes(grid: Grid, best: Cell) -> list[str]:
    return [
        f"{PARAMETERS[axis.name].title} is the {'largest' if index else 'smallest'} value in the range searched, "
        "so a better one may lie beyond it."
        for axis, index in zip(grid.axes, best, strict=True)
        if index in (0, len(axis.values) - 1)
        and index != axis.start
        and axis.values[index] != PARAMETERS[axis.name].low
        and not (index and axis.ends_at_limit)
    ]
