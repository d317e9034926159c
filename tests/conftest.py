import os

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


def pytest_collection_modifyitems(items):
    """The window's tests are the longest, so they go first, and no core is left with one of them at the end."""
    items.sort(key=lambda item: item.path.parent.name != "ui")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's own preferences and unsaved work."""
    monkeypatch.setenv("SVMLAB_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def user(qtbot, monkeypatch):
    """A window on the first example, and a `User` to drive it."""
    from driver import User

    user = User(qtbot, monkeypatch)
    yield user
    user.leave()
