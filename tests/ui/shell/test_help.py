from importlib import metadata

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTextBrowser

Key = Qt.Key


def test_the_icon_the_keys_and_the_about_box(user):
    image = user.window.windowIcon().pixmap(64).toImage()
    assert image.pixelColor(image.width() * 22 // 64, image.height() * 22 // 64).name() == "#0072b2"
    for _ in range(2):
        user.key(Key.Key_F1)
    user.command("about")
    keys, about = (page.toPlainText() for page in user.window.findChildren(QTextBrowser) if page.window().isVisible())
    actions = user.window.commands.actions
    bound = [key.toString(key.SequenceFormat.NativeText) for action in actions.values() for key in action.shortcuts()]
    live = [key.toString() for action in actions.values() if action.isEnabled() for key in action.shortcuts()]
    assert len(live) == len(set(live)) and all(key in keys for key in bound if not key.isdigit())
    assert f"cvxopt\n{metadata.version('cvxopt')}\nGPL-3" in about and "LGPL" in about
    assert "See its own files" not in about and "not installed" not in about
