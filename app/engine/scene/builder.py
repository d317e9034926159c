"""Training the model of a document, and making a scene of it."""

import time
from dataclasses import replace
from functools import partial

import numpy as np

from ..base.errors import NotSeparableError, SvmLabError
from ..document.document import Document
from ..runtime.work import Progress, Work, WorkRunner, run_to_completion
from ..svm.calibration import calibrate
from ..svm.fit import Fit
from ..svm.least_norm import with_least_norm_alphas
from ..svm.model import Model
from ..svm.train import train_stepwise
from ..svm.warm_up import load_loops
from .grid_memory import GridMemory
from .loaded_roles import is_on_stored_rows, roles_of_loaded
from .nu_form import nu_readings
from .point_roles import roles_of
from .provisional import ProvisionalTrainer, suits_provisional_fit
from .readout import Reading, given_rows_reading, saved_readings, solution_readings, status_line, training_reading
from .rendering import render_scene
from .scene import Scene, SceneRequest
from .score import Score, has_same_rows, score_on_test_set

__all__ = ["Scene", "SceneBuilder", "SceneRequest", "render_scene", "with_score"]


class SceneBuilder:
    """Turns requests into scenes. It remembers its last fit, to reuse it or to start from it."""

    def __init__(self) -> None:
        self._fit: Fit | None = None
        self._solved: Fit | None = None  # with the solver's own alphas, which are the better warm start
        self._fitted: Document | None = None
        self._scored: Document | None = None
        self._score: Score | None = None
        self._grid_memory, self._provisional_trainer = GridMemory(), ProvisionalTrainer()

    @property
    def last_fit(self) -> Fit | None:
        return self._fit

    def build(self, request: SceneRequest) -> Work[Scene]:
        """Train if need be, and render. The solver's steps, and only those, have a preview: an unfinished `Scene`."""
        document = request.document
        if document.loaded is not None:
            return (yield from self._show_loaded(document.loaded, request))
        if self._fit is not None and self._fitted is not None and _has_same_solution(self._fitted, document):
            self._fit = self._fit.with_threshold(document.settings.threshold)
        elif request.provisional and (provisional := (yield from self._provisional_scene(request))) is not None:
            return provisional
        else:
            try:
                self._solved = yield from self._train(request)
                self._fit = yield from with_least_norm_alphas(self._solved)
            except SvmLabError as error:
                rows = np.array(error.rows if isinstance(error, NotSeparableError) else (), dtype=np.int64)
                return Scene(request=request, message=str(error), remedy=error.remedy, conflicting_rows=rows)
        fit, self._fitted = self._fit, document
        scene = yield from render_scene(fit, request, memory=self._grid_memory if request.min_cell else None)
        assert scene.roles is not None
        roles = scene.roles if scene.classifier is None else roles_of(fit)
        # With many columns the scores matter most, and the status line still has the duality gap.
        solution = solution_readings(fit, roles, with_objective=not document.is_slice)
        readings = training_reading(fit, roles), *nu_readings(fit), *solution
        scene = replace(scene, readings=readings, status=status_line(fit, roles))
        score = yield from self._test_score(fit.model, document)
        return scene if score is None else with_score(scene, score, score.readings)

    def build_calibrated(self, request: SceneRequest) -> Work[Scene]:
        """As `build`, with the calibration done on the spot and not by a separate worker."""
        scene = yield from self.build(request)
        if scene.fit is None or not scene.wants_calibration:
            return scene
        model = (yield from calibrate(scene.fit)).model
        scene = yield from self.build(replace(request, sigmoids=model.sigmoids))
        return replace(scene, fit=replace(self._fit, model=model)) if self._fit else scene

    def _provisional_scene(self, request: SceneRequest) -> Work[Scene | None]:
        if not suits_provisional_fit(request.document):
            return None
        load_loops()
        if (fit := (yield from self._provisional_trainer.train(request.document))) is None:
            return None
        return replace((yield from render_scene(fit, request, unfinished=True)), provisional=True)

    def _show_loaded(self, model: Model, request: SceneRequest) -> Work[Scene]:
        fit = Fit(model=model, sample=request.document.sample, binary_fits=())
        scene = yield from render_scene(fit, replace(request, sigmoids=model.sigmoids))
        scene = replace(scene, roles=roles_of_loaded(fit, scene.classifier))
        self._fit = self._solved = self._fitted = None
        score = yield from self._test_score(model, request.document)
        readings = (*(() if score is None else score.readings), *saved_readings(model))
        if is_on_stored_rows(request.document):
            return replace(scene, score=score, readings=readings, status="A saved model, as it was loaded")
        yield from fit.evaluate_stepwise()
        readings = (given_rows_reading(fit), *readings)
        return replace(scene, score=score, readings=readings, status="A fitted model, as it was given")

    def _test_score(self, model: Model, document: Document) -> Work[Score | None]:
        if document is not self._scored:
            self._score = yield from score_on_test_set(model, document)
            self._scored = document
        return self._score

    def _train(self, request: SceneRequest) -> Work[Fit]:
        document = request.document
        load_loops()
        settings = document.settings.changed(probability=False)
        runner = WorkRunner(train_stepwise(document.sample, settings, self._solved))
        seconds, resumed_at = 0.0, time.perf_counter()  # of the solver alone, without what the caller does in between
        for progress in runner:
            seconds += time.perf_counter() - resumed_at
            yield Progress(progress.fraction, partial(_preview, progress, request))
            resumed_at = time.perf_counter()
        return replace(runner.result, seconds=seconds + time.perf_counter() - resumed_at)


def with_score(scene: Scene, score: Score | None, readings: tuple[Reading, ...]) -> Scene:
    """The scene of a trained model, with the readings of a held-out score just under its training score."""
    return replace(scene, score=score, readings=(*scene.readings[:1], *readings, *scene.readings[1:]))


def _has_same_solution(old: Document, new: Document) -> bool:
    same_settings = old.settings.without_threshold == new.settings.without_threshold
    return same_settings and old.scaling is new.scaling and has_same_rows(old, new)


def _preview(progress: Progress, request: SceneRequest) -> Scene | None:
    # A projection needs f at every row, which can cost as much as the training.
    fit = progress.preview() if progress.preview and not request.is_projected else None
    if fit is None or not np.isfinite(fit.model.coef).all():
        return None
    return run_to_completion(render_scene(fit, replace(request, quick=True, sigmoids=None), unfinished=True))
