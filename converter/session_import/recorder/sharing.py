"""Sending recordings to a remote and fetching other people's. Nothing here runs unless the user asks."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

import msgspec

from session_import.errors import SessionImportError
from session_import.kept import Manifest
from session_import.model import Result
from session_import.recorder.events import FETCHED, own_events
from session_import.recorder.repository import OBJECTS, REFS, Repository
from session_import.recorder.transcripts import MANIFEST, TRANSCRIPTS, manifest_path, transcript_ref
from session_import.stores.decoding import read_json
from session_import.stores.files import make_private_folder, write_atomically
from session_import.stores.jsonl import encode_lines

_LOGS = REFS + "logs/"
_INCOMING = REFS + "incoming/"
_REFSPECS_AT_ONCE = 200  # a command line is short on Windows
_HOOK_MARK = "# session-import: shares the recordings with each push"


class Shared(Result, frozen=True):
    remote: str
    checkpoints: int
    transcripts: int


def push(repository: Repository, remote: str) -> Shared:
    """The checkpoints of this clone's sessions, with their log and transcripts. Undo points and saves stay here."""
    refs, kept = repository.refs(), repository.kept_objects()
    events = [event for event in own_events(repository) if event.session]
    checkpoints = [
        event.checkpoint for event in events if event.checkpoint and kept.issuperset(event.checkpoint.objects)
    ]
    transcripts = {transcript_ref(event.agent or "", event.session or "") for event in events} & refs.keys()
    log = _LOGS + _clone_id(repository)
    repository.update_refs({log: repository.git.store(b"".join(encode_lines(events)))})
    objects = {OBJECTS + name for checkpoint in checkpoints for name in checkpoint.objects}
    there = {line.split("\t")[1] for line in repository.git.line("ls-remote", "--", remote, OBJECTS + "*").splitlines()}
    names = [*sorted(objects - there), *sorted(transcripts), log]  # the log last: it names the others
    for start in range(0, len(names), _REFSPECS_AT_ONCE):
        refspecs = [f"+{name}:{name}" for name in names[start : start + _REFSPECS_AT_ONCE]]
        repository.git.run("push", "--quiet", "--no-verify", "--no-follow-tags", "--", remote, *refspecs)
    return Shared(remote, len(checkpoints), len(transcripts))


def fetch(repository: Repository, remote: str) -> Shared:
    git = repository.git
    make_private_folder(repository.folder)
    refspecs = [
        f"+{OBJECTS}*:{OBJECTS}*",
        *(f"+{prefix}*:{_INCOMING}{prefix.removeprefix(REFS)}*" for prefix in (_LOGS, TRANSCRIPTS)),
    ]
    git.run("fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--", remote, *refspecs)
    incoming = repository.refs(_INCOMING)
    checkpoints = transcripts = 0
    for name, target in incoming.items():
        kind, _, clone = name.removeprefix(_INCOMING).partition("/")
        if kind == "logs" and clone.isalnum() and clone != _clone_id(repository):
            log = git.run("cat-file", "blob", target)
            write_atomically(repository.folder / FETCHED / f"{clone}.jsonl", [log], replace=True)
            checkpoints += log.count(b"\n")
        elif kind == "transcripts":
            transcripts += _adopt_transcript(repository, target)
    repository.update_refs(dict.fromkeys(incoming))
    return Shared(remote, checkpoints, transcripts)


def _adopt_transcript(repository: Repository, tree: str) -> bool:
    """Unless the one that is here already is as new."""
    content = repository.git.run("cat-file", "blob", f"{tree}:{MANIFEST}")
    try:
        theirs = msgspec.json.decode(content, type=Manifest)
    except msgspec.DecodeError as error:
        raise SessionImportError("bad_checkpoint", f"A fetched transcript cannot be read: {error}.") from error
    info = theirs.info
    path = manifest_path(repository, info.agent, info.id)
    ours = read_json(str(path), Manifest)
    if ours and (ours == theirs or (ours.info.updated and info.updated and ours.info.updated >= info.updated)):
        return False
    repository.update_refs({transcript_ref(info.agent, info.id): tree})
    write_atomically(path, [content], replace=True)
    return True


def _clone_id(repository: Repository) -> str:
    path = repository.folder / "clone-id"
    if not path.exists():
        write_atomically(path, [os.urandom(8).hex().encode()], replace=True)
    return path.read_text(encoding="ascii")


def push_with_each_push(repository: Repository, remote: str, command: Sequence[str]) -> None:
    """Through a pre-push hook, but never in place of the user's own or in a folder of hooks that they manage."""
    line = f'[ "$1" != {shlex.quote(remote)} ] || {shlex.join([*command, "record", "push", remote])} </dev/null || true'
    hook = _pre_push_hook(repository)
    if repository.git.maybe("config", "core.hooksPath") or (os.path.lexists(hook) and not _is_ours(hook)):
        raise SessionImportError("hook_in_use", f"You have git hooks of your own. Add this to pre-push: {line}")
    write_atomically(hook, [f"#!/bin/sh\n{_HOOK_MARK}\n{line}\n".encode()], replace=True)
    hook.chmod(0o700)


def stop_pushing(repository: Repository) -> None:
    if is_pushing(repository):
        _pre_push_hook(repository).unlink()


def is_pushing(repository: Repository) -> bool:
    return _is_ours(_pre_push_hook(repository))


def _pre_push_hook(repository: Repository) -> Path:
    return repository.common_dir / "hooks/pre-push"


def _is_ours(hook: Path) -> bool:
    """A hook of ours that the user has added to is theirs."""
    lines = hook.read_bytes().splitlines() if hook.is_file() else []
    return len(lines) == 3 and lines[1] == _HOOK_MARK.encode()
