"""The files beside NAME.model, each tied to it by a digest so that a stale one is never used.

NAME.model.range and NAME.model.labels change what the model predicts, so the model names their digests, on the
rest of its `SV` line, which LIBSVM skips. NAME.model.info is optional, so it names the model's digest.
"""

import contextlib
import os
import re
import secrets
import shutil
from collections.abc import Mapping
from pathlib import Path

import msgspec

from ....base.errors import SvmLabError
from ....base.files import check_writable, explain_failure, read_bytes, replace_file, write_atomically
from ....base.versioned_json import decode_versioned, digest, is_file, sidecar_path
from ....data.encoding import Feature
from ....svm.settings import Settings

INFO_VERSION = 2  # the latest, as for a model file
_MARK = re.compile(rb"^SV[ \t]+# needs (.*)", re.MULTILINE)


class Info(msgspec.Struct):
    """The content of NAME.model.info: what SVM Lab knows of a model beyond LIBSVM's format."""

    format: str
    version: int
    model: str  # the digest of the model file
    settings: Settings
    features: list[Feature]
    target: str
    open_ended: bool


def mark(needed: Mapping[str, bytes]) -> str:
    """What follows `SV` in a model that needs these side files."""
    names = " ".join(f"{kind}={digest(content)}" for kind, content in needed.items())
    return f" # needs {names}" if names else ""


def read_needed(path: Path, content: bytes) -> dict[str, bytes]:
    """The side files that the model names."""
    needed = {}
    for kind, expected in _marked(content).items():
        if kind not in ("range", "labels"):
            raise SvmLabError(f"{path.name} is damaged, or needs a side file that only a newer SVM Lab reads.")
        side = sidecar_path(path, kind)
        if not is_file(side):
            raise SvmLabError(f"{path.name} needs {side.name}, which was exported with it. Put that beside it.")
        needed[kind] = read_bytes(side)
        if digest(needed[kind]) != expected:
            raise SvmLabError(
                f"{side.name} was changed, or belongs to another export than {path.name}. Export the model again."
            )
    return needed


def read_info(path: Path, content: bytes) -> Info | None:
    side = sidecar_path(path, "info")
    if not is_file(side) or (expected := digest(content)).encode() not in (stored := read_bytes(side)):
        return None
    info = decode_versioned(stored, Info, "model-info", INFO_VERSION, side.name)
    return info if info.model == expected else None


def write_all(path: Path, content: bytes, sidecars: Mapping[str, bytes]) -> None:
    """Write a file and its side files, and remove those of the export that it replaces: all, or nothing."""
    changes: dict[Path, bytes | None] = {sidecar_path(path, kind): None for kind in _earlier_sidecar_kinds(path)}
    changes |= {sidecar_path(path, kind): side for kind, side in sidecars.items()} | {path: content}
    for name in changes:
        check_writable(name)
    targets = {name: Path(os.path.realpath(name)) if new is not None else name for name, new in changes.items()}
    drafts = {name: _temporary_path(targets[name]) for name, new in changes.items() if new is not None}
    backups = {name: _temporary_path(target) for name, target in targets.items()}
    touched: list[Path] = []
    try:
        # All that can fill the disk comes first. What is left is renaming, with the model last.
        for name, draft in drafts.items():
            _stage(name, targets[name], draft, changes[name] or b"")
        for name, target in targets.items():
            if name != path:
                if os.path.lexists(target):
                    replace_file(target, backups[name])
                touched.append(name)
            if name in drafts:
                replace_file(drafts[name], target)
    except BaseException as error:
        for name in touched:
            with contextlib.suppress(OSError):
                if os.path.lexists(backups[name]):
                    backups[name].replace(targets[name])
                else:
                    targets[name].unlink()
        if isinstance(error, OSError):
            raise SvmLabError(f"Cannot write {path}: {explain_failure(error, path)}") from error
        raise
    else:
        _discard(*backups.values())
    finally:
        _discard(*drafts.values())


def _stage(name: Path, target: Path, draft: Path, content: bytes) -> None:
    if target.exists() and not target.is_file():
        raise SvmLabError(f"Cannot write {name}: it is not an ordinary file. Choose another name.")
    try:
        write_atomically(draft, content)
    except SvmLabError as error:
        raise SvmLabError(str(error).replace(str(draft), str(name))) from error
    if target.exists():
        shutil.copymode(target, draft)


def _earlier_sidecar_kinds(path: Path) -> list[str]:
    """A range file that no export of ours wrote is the user's own, and stays."""
    marked: dict[str, str] = {}
    if is_file(path):
        with contextlib.suppress(SvmLabError):
            marked = _marked(read_bytes(path))
    return [kind for kind in ("range", "labels") if kind in marked and is_file(sidecar_path(path, kind))]


def _marked(content: bytes) -> dict[str, str]:
    found = _MARK.search(content)
    words = found[1][:200].decode("ascii", "replace").split() if found else []
    return {kind: value for kind, _, value in (word.partition("=") for word in words)}


def _temporary_path(path: Path) -> Path:
    return path.with_name(f".svmlab-{secrets.token_hex(6)}.tmp")


def _discard(*paths: Path) -> None:
    for path in paths:
        with contextlib.suppress(OSError):
            path.unlink()
