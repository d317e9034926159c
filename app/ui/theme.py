"""Colours and sizes, light and dark."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

_LENGTH = re.compile(r"([0-9.]+)px")
SHAPES = ("circle", "triangle", "square", "diamond", "down", "plus", "star", "pentagon")
# For classes 8 to 63. Each is the colour farthest in CIELAB from those before it, both as a point and as a tint.
_FURTHER_COLOURS = {
    "light": (
        "#4bd23c", "#ff005a", "#4b6900", "#78001e", "#ff4bd2", "#5a87ff", "#870069", "#d2b478", "#2d2d78", "#d2000f",
        "#96c3b4", "#784b0f", "#ff7869", "#87c369", "#f096ff", "#004b2d", "#00d278", "#00871e", "#69a500", "#00c3d2",
        "#b4b4ff", "#ff0096", "#d2a5a5", "#a55a4b", "#a500a5", "#692d5a", "#69784b", "#961e00", "#c33c4b", "#8769c3",
        "#a5870f", "#2d8787", "#004bc3", "#003c5a", "#d269ff", "#2d3c00", "#f05a96", "#a5b4d2", "#e1874b", "#00a5ff",
        "#c3005a", "#0f1ea5", "#6969ff", "#00d2b4", "#c35ab4", "#5a0f78", "#b4c34b", "#004b00", "#ff96a5", "#a5c300",
        "#87963c", "#ff5a2d", "#d20f96", "#876996", "#969687", "#ff8700",
    ),
    "dark": (
        "#c30fb4", "#ff005a", "#78ff69", "#695af0", "#5a7800", "#a55a4b", "#ff4ba5", "#d2f0a5", "#f0b487", "#00f0ff",
        "#4b785a", "#d21e00", "#00a53c", "#96690f", "#ff7887", "#87c300", "#a5a569", "#00ffa5", "#ff87ff", "#875aa5",
        "#87e178", "#78695a", "#008796", "#f0d2ff", "#b43c96", "#a5f0d2", "#00ffe1", "#c33c3c", "#0f874b", "#ffe187",
        "#a5a50f", "#a55ad2", "#965a78", "#0078ff", "#696996", "#b44b0f", "#d29696", "#c34b78", "#f08769", "#87d2e1",
        "#f0e1b4", "#9687ff", "#3cb40f", "#78b478", "#0078b4", "#96b4ff", "#c3e169", "#a5784b", "#2da596", "#ff2d3c",
        "#d21e5a", "#ff3cc3", "#87ffc3", "#ff694b", "#b4d2ff", "#e1964b",
    ),
}  # fmt: skip


@dataclass(frozen=True)
class Theme:
    """The colours and the zoom that everything is drawn with."""

    name: str
    paper: str  # the background of plots and fields
    panel: str  # the background of the window
    ink: str  # text and the boundary
    muted: str  # secondary text
    line: str  # borders and grids
    accent: str
    warning: str
    colours: tuple[str, ...]  # Okabe and Ito's, which colour-blind readers tell apart
    tint: float  # the deepest tint of a region
    zoom: float = 1.0  # of text, lines and points
    marker_scale: float = 1.0  # of the markers in a plot, beyond the zoom

    def colour(self, index: int) -> str:
        """The colour of a class or a series; -1 is no class in particular."""
        if index < len(self.colours):
            return self.muted if index < 0 else self.colours[index]
        further = _FURTHER_COLOURS[self.name]
        return further[(index - len(self.colours)) % len(further)]

    def shape(self, index: int) -> str:
        """The marker shape of a class. Classes that share a shape have colours that are far apart."""
        return SHAPES[(index + index // len(self.colours)) % len(SHAPES)]

    def font(self, scale: float = 1.0, bold: bool = False) -> QFont:
        """A font sized in pixels, so that a figure looks the same at any resolution."""
        return QFont(_font(round(12 * self.zoom * scale), bold))


@lru_cache(maxsize=64)
def _font(pixels: int, bold: bool) -> QFont:
    font = QFont(QApplication.font().family())
    font.setPixelSize(pixels)
    font.setBold(bold)
    return font


LIGHT = Theme(
    name="light",
    paper="#ffffff",
    panel="#f4f5f7",
    ink="#1b1f27",
    muted="#5d6675",
    line="#d9dde4",
    accent="#1f63c6",
    warning="#b3400b",
    colours=("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#c9bb12", "#444444"),
    tint=0.26,
)
DARK = Theme(
    name="dark",
    paper="#14171d",
    panel="#1e222a",
    ink="#e9ecf2",
    muted="#9aa4b4",
    line="#39404d",
    accent="#6aa9ff",
    warning="#ffab70",
    colours=("#56b4e9", "#f0802e", "#1fc295", "#e08fbc", "#f2b63c", "#3a82e0", "#f0e442", "#c8c8c8"),
    tint=0.30,
)


def theme_for(choice: str, zoom: float = 1.0) -> Theme:
    """The theme for a `choice` of "light", "dark" or "system"."""
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    return replace(DARK if choice == "dark" or (choice == "system" and system_is_dark) else LIGHT, zoom=zoom)


@lru_cache(maxsize=1024)
def blend(base: str, other: str, share: float) -> str:
    """`base` with a share of `other` in it."""
    first, second = QColor(base), QColor(other)
    pairs = ((first.red(), second.red()), (first.green(), second.green()), (first.blue(), second.blue()))
    return "#" + "".join(f"{round(a + share * (b - a)):02x}" for a, b in pairs)


def apply_palette(theme: Theme) -> None:
    if QApplication.style().objectName() != "fusion":
        QApplication.setStyle("Fusion")
    role, palette = QPalette.ColorRole, QPalette(QColor(theme.panel), QColor(theme.panel))
    button = theme.paper if theme.name == "light" else blend(theme.panel, theme.ink, 0.06)
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for colour, roles in (
        (theme.paper, (role.Base, role.ToolTipBase, role.HighlightedText)),
        (theme.panel, (role.Window, role.AlternateBase)),
        (button, (role.Button,)),
        (theme.ink, texts),
        (theme.muted, (role.PlaceholderText,)),
        (theme.accent, (role.Highlight, role.Link, role.Accent)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(blend(theme.panel, theme.ink, 0.4)))
    if palette != QApplication.palette():
        QApplication.setPalette(palette)


def style_sheet(theme: Theme) -> str:
    """The window's style sheet. Labels take their look from the property `role`."""
    return _LENGTH.sub(lambda length: f"{round(float(length[1]) * theme.zoom)}px", _unzoomed_style_sheet(theme))


def _unzoomed_style_sheet(theme: Theme) -> str:
    size, chosen = 13, blend(theme.panel, theme.accent, 0.2)
    hover, soft = blend(theme.panel, theme.ink, 0.08), blend(theme.paper, theme.accent, 0.1)
    box, edge = 14, blend(theme.line, theme.ink, 0.15)
    return f"""
        QWidget {{ font-size: {size}px; color: {theme.ink}; }}
        QWidget:disabled {{ color: {blend(theme.panel, theme.ink, 0.4)}; }}
        QLabel[role=heading] {{ color: {theme.muted}; font-size: {size - 2}px; font-weight: 600; }}
        QLabel[role=title] {{ font-size: {round(size * 1.4)}px; font-weight: 600; }}
        QLabel[role=muted] {{ color: {theme.muted}; }}
        QLabel[role=figure] {{ font-weight: 600; }}
        QLabel[role=figure]:disabled {{ font-weight: 400; }}
        QLabel[role=problem] {{ color: {theme.warning}; }}
        QLabel[role=prompt] {{ background: {soft}; border-radius: 5px; padding: 4px 8px; }}
        #tip, #banner {{ background: {theme.paper}; border: 1px solid {theme.line}; border-radius: 6px; }}
        #tip {{ padding: 5px 8px; }}
        #banner[warning=true] {{ border-color: {theme.warning}; }}
        QLineEdit, QPlainTextEdit {{ background: {theme.paper}; border: 1px solid {edge}; border-radius: 3px; }}
        QLineEdit {{ padding: 2px 1px; }}
        QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {theme.accent}; }}
        #number {{ min-width: {round(5.6 * size)}px; max-width: {round(5.6 * size)}px; }}
        #lesson, #caption {{ background: {soft}; border: 0; }}
        #lesson {{ border-bottom: 1px solid {theme.line}; }}
        #lesson QToolButton {{ padding: 1px 5px; }}
        QLabel[role=step] {{ font-size: {round(size * 1.2)}px; font-weight: 600; }}
        #paper {{ background: {theme.paper}; }}
        #rule {{ background: {theme.line}; }}
        QToolBar {{ background: {theme.panel}; border: 0; border-bottom: 1px solid {theme.line};
                    spacing: 2px; padding: 3px 6px; }}
        QToolBar::separator {{ background: {theme.line}; width: 1px; margin: 5px 6px; }}
        #presenter {{ padding: 1px 2px; spacing: 0; }}
        #presenter QToolButton {{ padding: 2px 1px; }}
        QToolButton {{ border: 1px solid transparent; border-radius: 5px; padding: 4px; }}
        QToolButton:hover {{ background: {hover}; }}
        QToolButton:focus {{ border-color: {theme.accent}; }}
        QToolButton:checked {{ background: {chosen}; }}
        QToolButton::menu-indicator {{ width: 0; }}
        QToolButton[role=segment] {{ border-color: {theme.line}; }}
        QToolButton[role=segment]:checked {{ border-color: {theme.accent}; }}
        QToolButton[role=fold] {{ background: transparent; padding: 3px 0; }}
        QToolButton[role=fold]:hover {{ background: {hover}; }}
        QToolButton[role=primary] {{ background: {theme.accent}; color: {theme.paper}; padding: 4px 10px; }}
        QToolButton[role=primary]:disabled {{ background: {theme.line}; }}
        QMenuBar, QStatusBar {{ background: {theme.panel}; }}
        QMenuBar::item:selected {{ background: {chosen}; }}
        QMenu::item:selected {{ background: {chosen}; color: {theme.ink}; }}
        QMenu::item:selected:disabled {{ color: {theme.muted}; }}
        QAbstractItemView, QComboBox {{ selection-background-color: {chosen}; selection-color: {theme.ink}; }}
        QStatusBar {{ border-top: 1px solid {theme.line}; }}
        QStatusBar::item {{ border: 0; }}
        QSplitter::handle {{ background: {theme.line}; }}
        QCheckBox::indicator:checked {{ width: {box}px; height: {box}px; }}
        QCheckBox::indicator:unchecked, QListView::indicator:unchecked {{
            width: {box - 2}px; height: {box - 2}px; background: {theme.paper};
            border: 1px solid {theme.muted}; border-radius: 2px; }}
        QSlider {{ min-height: 16px; }}
        QSlider::groove:horizontal {{ height: 4px; background: {theme.line}; border-radius: 2px; }}
        QSlider::sub-page:horizontal {{ background: {theme.accent}; border-radius: 2px; }}
        QSlider::sub-page:horizontal:disabled {{ background: {theme.line}; }}
        QSlider::handle:horizontal {{ background: {theme.paper}; border: 2px solid {theme.accent};
                                      width: 10px; margin: -5px 0; border-radius: 6.4px; }}
        QSlider::handle:horizontal:focus {{ background: {theme.accent}; }}
        QSlider::handle:horizontal:disabled {{ border-color: {theme.line}; }}
        #navigator {{ background: {theme.panel}; border: 0; outline: 0; padding: 4px; }}
        #navigator::branch {{ background: {theme.panel}; }}
        #navigator::item {{ padding: 2px 6px; border-radius: 5px; }}
        #navigator::item:hover:enabled {{ background: {hover}; }}
        #navigator::item:selected {{ background: {chosen}; color: {theme.ink}; }}
    """
