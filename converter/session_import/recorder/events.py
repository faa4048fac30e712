"""The append-only log of moments. It holds no text of a conversation."""

import hashlib
import os
from datetime import UTC, datetime
from typing import Literal, TypeAlias

import msgspec

from session_import.agents.kit.integration import Moment
from session_import.recorder.repository import Repository
from session_import.stores.jsonl import append_record, read_log

LOG = "events.jsonl"
#: The logs of other clones, by the clone's id.
FETCHED = "fetched"

Occasion: TypeAlias = Moment | Literal["save", "undo_point"]


class Checkpoint(msgspec.Struct, frozen=True):
    """Git objects: the working tree, what a tree cannot say about it, and the commit that was checked out."""

    tree: str
    extras: str
    head: str | None

    @property
    def objects(self) -> list[str]:
        return [name for name in (self.tree, self.extras, self.head) if name]


class Event(msgspec.Struct, frozen=True, kw_only=True):
    """It has a `checkpoint`, or an `error` that says why not."""

    format: Literal[1] = 1
    id: str = msgspec.field(default_factory=lambda: os.urandom(6).hex())
    time: datetime = msgspec.field(default_factory=lambda: datetime.now(UTC))
    occasion: Occasion
    worktree: str
    agent: str | None = None
    session: str | None = None
    #: The id and time of the entry that opened the turn. A prompt is not in the transcript yet, and has a hash instead.
    entry: str | None = None
    entry_time: datetime | None = None
    prompt_hash: str | None = None
    label: str | None = None
    checkpoint: Checkpoint | None = None
    error: str | None = None


def prompt_hash(text: str) -> str:
    return hashlib.sha256("".join(text.split()).encode(errors="replace")).hexdigest()[:12]


def log_event(repository: Repository, event: Event) -> None:
    append_record(repository.folder / LOG, event)


def own_events(repository: Repository) -> list[Event]:
    return read_log(repository.folder / LOG, Event)


def all_events(repository: Repository) -> list[Event]:
    fetched = [event for path in (repository.folder / FETCHED).glob("*.jsonl") for event in read_log(path, Event)]
    return sorted([*own_events(repository), *fetched], key=lambda event: event.time)
