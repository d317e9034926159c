from types import SimpleNamespace

from svmlab.engine.runtime import throttle
from svmlab.engine.runtime.work import Progress


def test_reports_keep_their_interval_and_a_slow_preview_delays_the_next(monkeypatch):
    clock, sent = SimpleNamespace(now=0), []
    monkeypatch.setattr(throttle, "time", SimpleNamespace(monotonic=lambda: clock.now))
    limiter = throttle.ProgressThrottle(lambda *report: sent.append(report), report_seconds=2, preview_seconds=4)

    def slow_preview():
        clock.now += 3
        return "preview"

    for clock.now in (1, 2, 3, 4, 8, 18, 20):
        if limiter.is_due(progress := Progress(clock.now / 100, slow_preview)):
            limiter.report(progress)
    assert sent == [(0.02, None), (0.04, "preview"), (0.18, None), (0.2, "preview")]

    urgent = Progress(1.0, slow_preview, worth_showing=True)
    assert limiter.is_due(urgent)
    limiter.report(urgent)
    assert sent[-1] == (1.0, "preview")
