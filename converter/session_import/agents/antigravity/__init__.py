"""Antigravity."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from session_import.agents.kit.agent import Agent, Source
from session_import.environment import Environment
from session_import.model import Entry, Problem

if TYPE_CHECKING:
    from session_import.agents.kit.reading import Reading


class Antigravity(Agent):
    name = "antigravity"
    label = "Antigravity"
    marker = "Λ"
    colour = "#34a853"
    store_variables = ("AGY_CONVERSATIONS_DIR",)
    reads = "reasoning, tools, usage; not the encrypted .pb files"
    checked = "a real capture"
    streams = False
    file_name = "transcript.jsonl"

    def stores(self, env: Environment) -> list[Path]:
        homes = [env.home / ".gemini/antigravity-cli", env.home / ".gemini/antigravity"]
        chosen = env.variables.get("AGY_CONVERSATIONS_DIR")
        return [*homes, env.path(chosen)] if chosen else homes

    def discover(self, store: Path) -> Iterator[Source | Problem]:
        from session_import.agents.antigravity.discovery import find_sessions

        return find_sessions(self.name, store)

    def read(self, reading: Reading) -> Iterator[Entry]:
        from session_import.agents.antigravity.reader import read_entries

        return read_entries(reading)

    def recognises(self, path: Path, records: list[dict[str, Any]]) -> bool:
        from session_import.agents.antigravity.discovery import is_own_file

        return is_own_file(path, records)
