# PyInstaller's description of the bundle. freeze.py prepares what it names, and runs it.

import sys
from importlib import metadata
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata
from svmlab.ui.shell.desktop.program import FILE_TYPES, NAME, WINDOWS_PROGRAM

sys.path.insert(0, SPECPATH)
import contents
import notices
import shipped_loops

prepared = Path(sys.argv[1])
icon = next(map(str, prepared.glob("icon.*")), None)

analysis = Analysis(
    [str(Path(SPECPATH, "entry.py"))],
    # The registries find their modules by looking, so no import names them.
    hiddenimports=[*collect_submodules("svmlab"), *contents.FOR_SOLVERS, *contents.FOR_PYQTGRAPH, *contents.FOR_NUMBA],
    datas=[
        *collect_data_files("svmlab", excludes=["**/*.ipynb"]),
        *collect_data_files("svmlab.resources", include_py_files=True, includes=["solver_template.py"]),
        *(file for package in ("latex2mathml", "ziafont", "ziamath") for file in collect_data_files(package)),
        *copy_metadata("svmlab", recursive=True),  # for Help > About
        (str(prepared / shipped_loops.FOLDER_NAME), shipped_loops.FOLDER_NAME),
    ],
    excludes=contents.EXCLUDED_MODULES,
)
files = [entry for entry in analysis.binaries + analysis.datas if contents.is_wanted(*entry[:2])]
written = notices.write(prepared / "licences", [source for _, source, _ in files if contents.is_system_library(source)])
files += [(str(file.relative_to(prepared)), str(file), "DATA") for file in written]
modules = PYZ(analysis.pure)


def program(name, console):
    return EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)


# On Windows a program either always has a console or never, so the commands and the double-click need one each.
programs = [program("svmlab", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program(Path(WINDOWS_PROGRAM).stem, console=False))
folder = COLLECT(*programs, files, name="svmlab", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name=f"{NAME}.app",
        icon=icon,
        bundle_identifier="org.svmlab.app",
        version=metadata.version("svmlab"),
        info_plist={
            "LSApplicationCategoryType": "public.app-category.education",
            "NSPrincipalClass": "NSApplication",
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": each.title,
                    "CFBundleTypeRole": "Editor",
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [f"org.svmlab.{each.kind}"],
                }
                for each in FILE_TYPES
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": f"org.svmlab.{each.kind}",
                    "UTTypeDescription": each.title,
                    "UTTypeConformsTo": ["public.data", "public.content"],
                    "UTTypeTagSpecification": {"public.filename-extension": [each.suffix.lstrip(".")]},
                }
                for each in FILE_TYPES
            ],
        },
    )
