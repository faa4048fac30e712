"""Following a rewound or forked thread back through the files that it continues."""

import msgspec

from session_import.agents.codex.records import Header
from session_import.agents.codex.store import find_rollout
from session_import.agents.kit.reading import Reading
from session_import.stores.jsonl import first_records


def header_of(path: str) -> Header:
    """The first `session_meta` is the file's own; a second one is a copy of its parent's."""
    for record in first_records(path, 1):
        if record.get("type") == "session_meta":
            try:
                return msgspec.convert(record.get("payload"), Header)
            except msgspec.ValidationError:
                break
    return Header()


def files_of(reading: Reading, header: Header) -> list[tuple[str, int | None]]:
    """The files of a thread, oldest first, each with the ordinal at which it stops counting."""
    files: dict[str, int | None] = {reading.source.path: None}
    end: int | None = None
    while base := header.history_base:
        path = find_rollout(base.thread_id, reading.source.path)
        if path is None or path in files:
            reading.report("missing_file", f"the thread's earlier turns are in rollout {base.thread_id}, which is gone")
            break
        files[path] = end = min(base.end_ordinal_exclusive, end or base.end_ordinal_exclusive)
        header = header_of(path)
    return list(reversed(files.items()))
