"""Mistral Vibe."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from session_import.agents.kit.agent import Agent, Source
from session_import.environment import Environment
from session_import.model import Entry, Problem

if TYPE_CHECKING:
    from session_import.agents.kit.reading import Reading


class Vibe(Agent):
    name = "vibe"
    label = "Mistral Vibe"
    marker = "▞"
    colour = "#ff8205"
    store_variables = ("VIBE_HOME",)
    reads = "tools, reasoning, usage, compactions, subagents"
    checked = "a real capture"
    file_name = "messages.jsonl"

    def stores(self, env: Environment) -> list[Path]:
        return [env.folder("VIBE_HOME", ".vibe") / "logs/session"]

    def discover(self, store: Path) -> Iterator[Source | Problem]:
        from session_import.agents.vibe.store import find_sessions

        return find_sessions(self.name, store)

    def read(self, reading: Reading) -> Iterator[Entry]:
        from session_import.agents.vibe.reader import read_entries

        return read_entries(reading)

    def recognises(self, path: Path, records: list[dict[str, Any]]) -> bool:
        from session_import.agents.vibe.store import is_own

        return is_own(path, records)
