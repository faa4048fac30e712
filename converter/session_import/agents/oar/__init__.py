"""OAR."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from session_import.agents.kit.agent import Agent, Source
from session_import.environment import Environment
from session_import.model import Entry, Problem

if TYPE_CHECKING:
    from session_import.agents.kit.reading import Reading


class Oar(Agent):
    name = "oar"
    label = "OAR"
    marker = "↬"
    colour = "#5fafaf"
    reads = "reasoning, tools, usage, folder, subagents"
    streams = False
    file_name = "voyage.jsonl"

    def stores(self, env: Environment) -> list[Path]:
        return []

    def discover(self, store: Path) -> Iterator[Source | Problem]:
        from session_import.agents.oar.store import find_sessions

        return find_sessions(self.name, store)

    def read(self, reading: Reading) -> Iterator[Entry]:
        from session_import.agents.oar.reader import read_entries

        return read_entries(reading)

    def recognises(self, path: Path, records: list[dict[str, Any]]) -> bool:
        from session_import.agents.oar.store import is_own

        return is_own(records)
