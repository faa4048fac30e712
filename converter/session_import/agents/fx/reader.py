"""Reading the journal and the event log, which wrap the same items differently."""

import os
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from session_import.agents.fx.checkpoint import read_checkpoint
from session_import.agents.fx.items import pieces_of
from session_import.agents.fx.store import DISPLAY, EVENT_LOG_SCHEMA, read_manifest
from session_import.agents.kit.chain import Chain
from session_import.agents.kit.reading import Reading, moment
from session_import.model import Entry, Origin, Usage


class _Line(Struct, gc=False):
    v: int = 1
    seq: int | None = None
    ts: float | None = None
    timestamp_ms: float | None = None
    kind: str = "record"
    type: str = "item"
    data: Any = None
    event: dict[str, Any] | None = None
    key: str | None = None
    value: Any = None
    workspace: str | None = None
    role: str | None = None
    parent: Any = None


_LINE = msgspec.json.Decoder(_Line)
_BOOKKEEPING = frozenset(
    ("closed", "model_call", "snapshot", "tool_running", "turn_committed", "turn_interrupted", "turn_started")
)


def read_entries(reading: Reading) -> Iterator[Entry]:
    folder = os.path.dirname(reading.source.path)
    manifest = read_manifest(folder)
    reading.title = manifest.title or read_manifest(folder, DISPLAY).title
    reading.cwd = manifest.workspace_root
    reading.subagent = bool(manifest.subagent_child)
    reading.digest(msgspec.json.encode([reading.title, reading.cwd]))
    if (manifest.schema_version or 0) > EVENT_LOG_SCHEMA:
        reading.report(
            "unknown_format", f"this is schema {manifest.schema_version}, and was read as {EVENT_LOG_SCHEMA}"
        )
    if reading.source.path.endswith(".json"):
        yield from read_checkpoint(reading, manifest)
    else:
        yield from _read_log(reading, manifest.model)


def _read_log(reading: Reading, model: str | None) -> Iterator[Entry]:
    lines = _in_order(reading)
    has_totals = any(line.key == "usage" for line, _ in lines)
    chain = Chain()
    for line, origin in lines:
        time = moment(line.ts or line.timestamp_ms)
        items = line.event or {line.type if line.kind == "item" else line.kind: line.data}
        for kind, data in items.items():
            usage = None
            if kind == "session_created":
                _begin(line, reading)
            elif kind == "set":
                match line.key, line.value:
                    case "title", str(title):
                        reading.title = title
                    case "workspace", str(cwd):
                        reading.cwd = cwd
                    case "prefs", {"model": str(chosen)}:
                        model = chosen
                    case "usage", dict(totals):
                        usage = _running_total(totals, reading.source.id)
            elif kind in ("turn_end", "turn_completed"):
                usage = None if has_totals else _exact_usage(data)
            elif kind not in _BOOKKEEPING:
                for role, blocks, midturn in pieces_of(kind, data, reading):
                    author = model if role == "assistant" else None
                    yield chain.add(role, blocks, origin, time, midturn=midturn, model=author)
            if usage:
                yield chain.add("harness", (), origin, time, model=model, usage=usage)


def _in_order(reading: Reading) -> list[tuple[_Line, Origin]]:
    """By `seq`, since the clock can go backwards. A line without one stays behind the line before it."""
    lines, seq = [], 0
    for line, origin in reading.records(_LINE):
        seq = line.seq = seq if line.seq is None else line.seq
        lines.append((line, origin))
    return sorted(lines, key=lambda item: item[0].seq or 0)


def _begin(line: _Line, reading: Reading) -> None:
    reading.cwd = line.workspace or reading.cwd
    reading.subagent = line.role not in (None, "root")
    reading.parent_id = line.parent if isinstance(line.parent, str) else None
    if line.v != 1:
        reading.report("unknown_format", f"this is journal version {line.v}, and was read as 1")


def _running_total(totals: dict[str, Any], session_id: str) -> Usage:
    counts = (totals.get(f"{name}_tokens") for name in ("input", "output", "cache_read", "cache_write"))
    given, output, read, written = (count if type(count) is int else 0 for count in counts)
    return Usage(given - read - written if given >= read + written else given, output, read, written, session_id)


def _exact_usage(turn_end: object) -> Usage | None:
    """A count that is not marked exact is fx's estimate."""
    match turn_end:
        case {"turn_summary": {"token_progress": dict(progress)}}:
            counts = (progress.get(f"{side}_exact") and progress.get(f"{side}_tokens") for side in ("input", "output"))
            given, output = (count if type(count) is int else 0 for count in counts)
            return Usage(given, output) if given or output else None
    return None
