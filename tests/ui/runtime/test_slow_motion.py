from types import SimpleNamespace

from svmlab.ui.runtime import slow_motion


def test_an_online_solver_is_slowed_only_when_it_is_newly_chosen(user, monkeypatch):
    pauses, scenes, workbench = [], [], user.window.workbench
    monkeypatch.setattr(slow_motion, "time", SimpleNamespace(sleep=pauses.append))
    workbench.scene_changed.connect(lambda: scenes.append(workbench.scene))
    user.store.set("Change solver", solver="pegasos")
    user.wait()
    assert len(pauses) == 16 <= sum(scene.unfinished for scene in scenes) and not user.scene.unfinished
    user.click((0.1, 0.2))
    assert len(pauses) == 16
