"""Reading the oldest generation: one JSON document with a record for each turn."""

import os
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Raw, Struct

from session_import.agents.fx.items import Piece, list_of, pieces_of
from session_import.agents.fx.store import EVENTS, Manifest
from session_import.agents.kit.chain import Chain
from session_import.agents.kit.reading import Reading, moment
from session_import.model import Entry


class _Document(Struct):
    through_seq: int | None = None
    state: "_Document | None" = None
    history: list[Raw] | None = None
    workspace_root: str | None = None


class _Event(Struct):
    seq: int = 0


_DOCUMENT = msgspec.json.Decoder(_Document)
_TURN = msgspec.json.Decoder(dict[str, Any])
_EVENT = msgspec.json.Decoder(_Event)


def read_checkpoint(reading: Reading, manifest: Manifest) -> Iterator[Entry]:
    document, places = reading.document(_DOCUMENT)
    state = document.state or document
    reading.cwd = reading.cwd or state.workspace_root
    reading.updated = moment(manifest.updated_at_ms)
    if state.history is None:
        reading.report("unknown_format", "this holds no history, and there is no log beside it")
    chain = Chain()
    for number, record in enumerate(state.history or (), 1):
        origin = places.of(record)
        if (turn := reading.record(_TURN, record, f"turn {number}")) is not None:
            for role, blocks, midturn in _pieces(turn, reading):
                yield chain.add(role, blocks, origin, midturn=midturn)
    events = os.path.join(os.path.dirname(reading.source.path), EVENTS)
    if document.through_seq is not None and os.path.exists(events):
        later = sum(event.seq > document.through_seq for event, _ in reading.records(_EVENT, events))
        if later:
            reading.report("unknown_format", f"{later} event(s) after the checkpoint were not read", events)


def _pieces(turn: dict[str, Any], reading: Reading) -> Iterator[Piece]:
    kind = str(turn.get("kind"))
    if kind not in ("assistant", "interrupted", "background_command"):
        yield from pieces_of(kind if kind == "compacted_summary" else f"history.{kind}", turn, reading)
        return
    yield from pieces_of("user", turn.get("user"), reading)
    execution = turn["execution"] if isinstance(turn.get("execution"), dict) else {}
    for step in list_of(execution.get("tool_steps")):
        if isinstance(step, dict):
            yield from pieces_of("assistant", step.get("assistant"), reading)
            for item in ("tool_call", "tool_result"):
                for data in list_of(step.get(f"{item}s")):
                    yield from pieces_of(item, data, reading)
    for words in list_of(execution.get("steering")):
        yield from pieces_of("steering", words, reading)
    yield from pieces_of("assistant", turn.get("assistant"), reading)
    if turn.get("tool_call"):
        yield from pieces_of("tool_call", turn["tool_call"], reading)
