"""Droid."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from session_import.agents.kit.agent import Agent, Source
from session_import.environment import Environment
from session_import.model import Entry, Problem

if TYPE_CHECKING:
    from session_import.agents.kit.reading import Reading


class Droid(Agent):
    name = "droid"
    label = "Droid"
    marker = "✱"
    colour = "#ee6018"
    store_variables = ("FACTORY_DIR",)
    reads = "reasoning, images, tools, usage, summaries, subagents; saved headless output"
    checked = "the real program"

    def stores(self, env: Environment) -> list[Path]:
        home = env.folder("FACTORY_DIR", ".factory")
        return [home / "sessions", home / "projects"]

    def discover(self, store: Path) -> Iterator[Source | Problem]:
        from session_import.agents.droid.store import find_sessions

        return find_sessions(self.name, store)

    def read(self, reading: Reading) -> Iterator[Entry]:
        from session_import.agents.droid.reader import read_entries

        return read_entries(reading)

    def recognises(self, path: Path, records: list[dict[str, Any]]) -> bool:
        from session_import.agents.droid.store import is_transcript

        return is_transcript(records)
