"""Grok."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from session_import.agents.kit.agent import Agent, Source
from session_import.environment import Environment
from session_import.model import Entry, Problem

if TYPE_CHECKING:
    from session_import.agents.kit.reading import Reading


class Grok(Agent):
    name = "grok"
    label = "Grok"
    marker = "⊘"
    colour = "#a0a0a0"
    store_variables = ("GROK_HOME",)
    reads = "reasoning, images, tools, usage, title, folder, subagents, summaries, rewinds"
    checked = "a real capture"
    file_name = "updates.jsonl"

    def stores(self, env: Environment) -> list[Path]:
        return [env.folder("GROK_HOME", ".grok") / "sessions"]

    def discover(self, store: Path) -> Iterator[Source | Problem]:
        from session_import.agents.grok.store import find_sessions

        return find_sessions(self.name, store)

    def read(self, reading: Reading) -> Iterator[Entry]:
        from session_import.agents.grok.reader import read_entries

        return read_entries(reading)

    def recognises(self, path: Path, records: list[dict[str, Any]]) -> bool:
        from session_import.agents.grok.store import is_own

        return is_own(path, records)
