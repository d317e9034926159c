"""What goes into a bundle, beyond what PyInstaller finds, and what stays out of what it finds."""

import re
import sys
from fnmatch import fnmatch
from pathlib import Path, PurePath

# A student's own solver may import these, though SVM Lab does not.
FOR_SOLVERS = ["bisect", "cmath", "copy", "decimal", "fractions", "heapq", "pprint", "random", "statistics", "timeit"]
# pyqtgraph imports these by name, even where it draws without OpenGL.
FOR_PYQTGRAPH = ["PySide6.QtOpenGL", "PySide6.QtOpenGLWidgets"]
# numba imports this from C.
FOR_NUMBA = ["numba._devicearray"]


def _modules(package: str, names: str) -> list[str]:
    return [f"{package}.{name}" for name in names.split()]


# What the libraries import only for features that SVM Lab does not use.
EXCLUDED_MODULES = [
    *("_hashlib", "_ssl", "ssl", "curses", "readline", "sqlite3", "tkinter", "xmlrpc", "pydoc_data", "lib2to3"),
    *("_distutils_hack", "distutils", "pip", "pkg_resources", "setuptools"),
    *_modules("cvxopt", "amd dsdp fftw glpk gsl modeling msk umfpack"),
    *_modules("numba", "cuda testing tests pycc np.ufunc.omppool np.ufunc.tbbpool"),
    *_modules("onnx", "backend reference test"),
    *_modules("PIL", "_avif _imagingcms _imagingft _imagingtk AvifImagePlugin ImageQt ImageTk"),
    *_modules("pyqtgraph", "console examples flowchart jupyter opengl"),
    *_modules("PySide6", "QtDBus QtNetwork QtPrintSupport QtSvgWidgets QtTest QtUiTools QtXml"),
    *_modules("scipy", "cluster datasets differentiate fftpack integrate interpolate odr signal stats"),
]

_QT_LIBRARIES = r"Core|DBus|Gui|OpenGL|OpenGLWidgets|Svg|Widgets|XcbQpa|Wayland(Egl)?Client.*|WlShellIntegration"
_QT_PLUGINS = (
    r"platforms/(lib)?q(cocoa|offscreen|wayland|wayland-generic|windows|xcb)\.\w+",
    r"(iconengines|imageformats)/(lib)?qsvg.*",
    r"platforminputcontexts/lib(compose|ibus).*",  # dead keys and input methods
    r"(platformthemes|wayland-decoration-client)/.*",
    r"wayland-shell-integration/libxdg-shell.*",
)
# Every Linux desktop has the rest, and an older copy of those would break its themes and fonts.
_LINUX_LIBRARIES = (
    r"lib(python|bz2|ffi|lzma|mpdec|xkbcommon|xcb-(cursor|icccm|image|keysyms|render-util|shape|util|xkb)).*"
)
_UNUSED_FILES = (
    "PySide6/*translations/*",
    "PySide6/opengl32sw.dll",
    "pyqtgraph/icons/peegee/*",
    "*/tests/*",
    "*.pyi",
    "*.dist-info/RECORD",
    "*.dist-info/direct_url.json",  # it names a folder of the machine that built the bundle
    "*.dist-info/sboms/*",
    "*.dist-info/licenses/*",  # licences/ has them
)


def is_wanted(destination: str, source: str) -> bool:
    """Whether a library or a data file that PyInstaller has found is needed."""
    name = PurePath(destination).as_posix()
    if any(fnmatch(name, pattern) for pattern in _UNUSED_FILES):
        return False
    if name.startswith("qtawesome/fonts/"):
        return "materialdesignicons6" in name
    if plugin := re.fullmatch(r"PySide6/(?:Qt/)?plugins/(.*)", name):
        return any(re.fullmatch(pattern, plugin[1]) for pattern in _QT_PLUGINS)
    if library := re.search(r"Qt6(\w+)\.(?:so\.\d|dll)$|Qt(\w+)\.framework", f"{source} {name}".replace("\\", "/")):
        return re.fullmatch(_QT_LIBRARIES, library[1] or library[2]) is not None
    return not is_system_library(source) or re.fullmatch(_LINUX_LIBRARIES, name) is not None


def is_system_library(source: str) -> bool:
    """Whether the file is a library of the Linux that builds the bundle."""
    path = Path(source)
    is_library = path.name.startswith("lib") and ".so" in path.suffixes
    return sys.platform == "linux" and is_library and source.startswith(("/lib", "/usr/lib"))
