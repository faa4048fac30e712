"""Finding the sessions in recordings of the protocol. One file can interleave several."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from session_import.agents.kit.agent import Source
from session_import.errors import reason
from session_import.model import Problem
from session_import.stores.files import find_files
from session_import.stores.jsonl import open_bytes, read_records


class _Addressed(msgspec.Struct, rename="camel", gc=False):
    session_id: str | None = None
    params: "_Addressed | None" = None
    result: "_Addressed | list[Any] | str | bool | None" = None


_ADDRESSED = msgspec.json.Decoder(_Addressed)


def find_sessions(agent: str, store: Path) -> Iterator[Source | Problem]:
    for found in find_files(store, (".jsonl", ".ndjson")):
        if isinstance(found, Problem):
            yield found
            continue
        try:
            ids = dict.fromkeys(_session_ids(found.path))
        except OSError as error:
            yield Problem("unreadable_session", f"cannot read the file: {reason(error)}", found.path)
            continue
        yield from (Source(agent, session_id, found.path, found.stamp) for session_id in ids)
        if not ids:
            yield Problem("unknown_format", "no message in this file names an ACP session", found.path)


def is_own(records: list[dict[str, Any]]) -> bool:
    for record in records:
        match record:
            # An agent that logs updates as its own store adds a time, and leaves out the JSON-RPC envelope.
            case {"method": str(method), "params": {"sessionId": str()}} if method.startswith("session/"):
                return "jsonrpc" in record or "timestamp" not in record
            case {"sessionId": str(), "update": {"sessionUpdate": str()}}:
                return True
    return False


def _session_ids(path: str) -> Iterator[str]:
    with open_bytes(path) as file:
        for line, _ in read_records(file, _ADDRESSED, path=path, report=lambda problem: None):
            for part in (line, line.params, line.result):
                if isinstance(part, _Addressed) and part.session_id:
                    yield part.session_id
