"""Finding the sessions in recordings. Child sessions share their parent's file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from session_import.agents.kit.agent import Source
from session_import.agents.oar.records import LINE
from session_import.errors import reason
from session_import.model import Problem
from session_import.stores.files import find_files
from session_import.stores.jsonl import open_bytes, read_records


def find_sessions(agent: str, store: Path) -> Iterator[Source | Problem]:
    for found in find_files(store, (".jsonl", ".ndjson")):
        if isinstance(found, Problem):
            yield found
            continue
        try:
            with open_bytes(found.path) as file:
                lines = read_records(file, LINE, path=found.path, report=lambda problem: None)
                ids = dict.fromkeys(filter(None, ((line.record or line).session_id for line, _ in lines)))
        except OSError as error:
            yield Problem("unreadable_session", f"cannot read the file: {reason(error)}", found.path)
            continue
        yield from (Source(agent, session_id, found.path, found.stamp) for session_id in ids)
        if not ids:
            yield Problem("unknown_format", "no record in this file names an OAR session", found.path)


def is_own(records: list[dict[str, Any]]) -> bool:
    match records:
        case [{"kind": "header", "format": str(name)}, *_]:
            return name.startswith("oar-voyage/")
        case [{"agentPath": list(), "seq": int(), "body": dict()} | {"record": {"agentPath": list()}}, *_]:
            return True
    return False
