"""Putting a checkpoint's files back. Only what the undo point holds is ever overwritten or deleted."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct

from session_import.errors import SessionImportError
from session_import.recorder.events import Checkpoint
from session_import.recorder.repository import Repository
from session_import.recorder.snapshot import extras_of

_LINK, _EXECUTABLE, _SUBMODULE = b"120000", b"100755", b"160000"


class Version(Struct, frozen=True):
    """A file as a checkpoint has it. A symbolic link has no `mode`."""

    blob: str
    mode: int | None


class Restoration(Struct, frozen=True):
    create: dict[bytes, Version]
    overwrite: dict[bytes, Version]
    delete: list[bytes]
    #: What differs from the checkpoint, or may, and is left as it is, with the reason.
    leave: dict[bytes, str]


def plan_restoration(repository: Repository, now: Checkpoint, then: Checkpoint) -> Restoration:
    root = os.fsencode(repository.root)
    current, wanted = _files_of(repository, now), _files_of(repository, then)
    extras = extras_of(repository, then)
    left_out = extras.left_out()
    leave = {path: f"it was not saved ({why})" for path, why in extras.skipped.items()}
    delete = []
    for path in sorted(current.keys() - wanted.keys()):
        if left_out.isdisjoint([path, *(folder + b"/" for folder in _folders_of(path))]):
            delete.append(path)
    doomed = set(delete)
    create, overwrite = {}, {}
    for path, version in wanted.items():
        if path in current:
            if current[path] != version:
                overwrite[path] = version
        elif _is_free(root, path, doomed):
            create[path] = version
        else:
            leave[path] = "what is there now could not be saved first"
    return Restoration(create, overwrite, delete, leave)


def restore(repository: Repository, restoration: Restoration) -> None:
    root = os.fsencode(repository.root)
    for path in restoration.delete:
        with suppress(FileNotFoundError):
            os.unlink(os.path.join(root, path))
        for folder in reversed(list(_folders_of(path))):
            with suppress(OSError):  # it goes only if it is empty, and a shell may stand in it
                if not os.path.samefile(os.path.join(root, folder), os.curdir):
                    os.rmdir(os.path.join(root, folder))
    versions = restoration.create | restoration.overwrite
    contents = repository.git.blobs([version.blob for version in versions.values()])
    for (path, version), content in zip(versions.items(), contents, strict=True):
        if not _is_free(root, path, set(), ignoring_itself=True):  # such as through a link that was just restored
            raise SessionImportError("write_failed", f"Something is in the way of {os.fsdecode(path)!r}.")
        _put(os.path.join(root, path), content, version.mode)


def _files_of(repository: Repository, checkpoint: Checkpoint) -> dict[bytes, Version]:
    extras = extras_of(repository, checkpoint)
    files = {}
    for line in repository.git.run("ls-tree", "-r", "-z", checkpoint.tree).split(b"\0")[:-1]:
        facts, _, path = line.partition(b"\t")
        mode, _, blob = facts.split()
        # A fetched checkpoint is someone else's data.
        if {b"", b".", b"..", b".git"} & set(os.path.normcase(path).lower().split(os.sep.encode())):
            raise SessionImportError("bad_checkpoint", f"The checkpoint holds the unsafe path {os.fsdecode(path)!r}.")
        if mode != _SUBMODULE:
            files[path] = Version(blob.decode(), None if mode == _LINK else extras.mode_of(path, mode == _EXECUTABLE))
    return files


def _folders_of(path: bytes) -> Iterator[bytes]:
    """Outermost first."""
    return (path[:position] for position, byte in enumerate(path) if byte == ord("/"))


def _is_free(root: bytes, path: bytes, doomed: set[bytes], *, ignoring_itself: bool = False) -> bool:
    """Whether a file can be made here once the doomed ones are gone, with nothing else lost."""
    for place in [*_folders_of(path), *([] if ignoring_itself else [path])]:
        whole = os.path.join(root, place)
        if place in doomed or not os.path.lexists(whole):
            return True
        if not stat.S_ISDIR(os.lstat(whole).st_mode):
            return False
    return ignoring_itself or all(
        os.path.relpath(file, root).replace(os.sep.encode(), b"/") in doomed
        for file in _files_below(os.path.join(root, path))
    )


def _files_below(folder: bytes) -> Iterator[bytes]:
    for child in list(os.scandir(folder)):
        yield from _files_below(child.path) if child.is_dir(follow_symlinks=False) else [child.path]


def _put(path: bytes, content: bytes, mode: int | None) -> None:
    """By a rename, so that a kill leaves the old file or the new one."""
    if os.path.isdir(path) and not os.path.islink(path):
        for folder, _, _ in os.walk(path, topdown=False):
            os.rmdir(folder)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    handle, draft = tempfile.mkstemp(dir=os.path.dirname(path), prefix=b".session-import-")
    try:
        with open(handle, "wb") as file:
            file.write(content)
        if mode is None:
            os.unlink(draft)
            os.symlink(content, draft)
        else:
            os.chmod(draft, mode & 0o777)
        os.replace(draft, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise
