"""JCode."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from session_import.agents.kit.agent import Agent, Source
from session_import.environment import Environment
from session_import.model import Entry, Problem

if TYPE_CHECKING:
    from session_import.agents.kit.reading import Reading


class JCode(Agent):
    name = "jcode"
    label = "JCode"
    marker = "⌘"
    colour = "#56b6c2"
    store_variables = ("JCODE_HOME",)
    reads = "reasoning, images, tools, usage, summaries"
    checked = "a description"
    streams = False
    file_name = "session.json"

    def stores(self, env: Environment) -> list[Path]:
        return [env.folder("JCODE_HOME", ".jcode") / "sessions"]

    def discover(self, store: Path) -> Iterator[Source | Problem]:
        from session_import.agents.jcode.store import find_sessions

        return find_sessions(self.name, store)

    def read(self, reading: Reading) -> Iterator[Entry]:
        from session_import.agents.jcode.reader import read_entries

        return read_entries(reading)

    def recognises(self, path: Path, records: list[dict[str, Any]]) -> bool:
        from session_import.agents.jcode.store import JOURNAL, is_snapshot

        return (
            is_snapshot(str(path))
            if path.suffix == ".json"
            else path.name.endswith(JOURNAL)
            and any("append_messages" in record or "meta" in record for record in records)
        )
