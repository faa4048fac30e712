"""Morph."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from session_import.agents.kit.agent import Agent, Source
from session_import.environment import Environment
from session_import.model import Entry, Problem

if TYPE_CHECKING:
    from session_import.agents.kit.reading import Reading


class Morph(Agent):
    name = "morph"
    label = "Morph"
    marker = "∞"
    colour = "#98c379"
    store_variables = ("MISTER_MORPH_FILE_STATE_DIR",)
    reads = "reasoning, title"
    streams = False
    file_name = "events.000000000000000001.jsonl"

    def stores(self, env: Environment) -> list[Path]:
        return [env.folder("MISTER_MORPH_FILE_STATE_DIR", ".morph") / "journal"]

    def discover(self, store: Path) -> Iterator[Source | Problem]:
        from session_import.agents.morph.store import find_sessions

        return find_sessions(self.name, store)

    def read(self, reading: Reading) -> Iterator[Entry]:
        from session_import.agents.morph.reader import read_entries

        return read_entries(reading)

    def recognises(self, path: Path, records: list[dict[str, Any]]) -> bool:
        from session_import.agents.morph.store import is_own

        return is_own(path, records)
