"""Amp."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from session_import.agents.kit.agent import Agent, Source
from session_import.environment import Environment
from session_import.model import Entry, Problem

if TYPE_CHECKING:
    from session_import.agents.kit.reading import Reading


class Amp(Agent):
    name = "amp"
    label = "Amp"
    marker = "&"
    colour = "#f34e3f"
    store_variables = ("XDG_DATA_HOME",)
    reads = "reasoning, images, tools, usage"
    checked = "a real capture"
    streams = False
    file_name = "thread.json"

    def stores(self, env: Environment) -> list[Path]:
        return [env.xdg_data() / "amp/threads"]

    def discover(self, store: Path) -> Iterator[Source | Problem]:
        from session_import.agents.amp.store import find_threads

        return find_threads(self.name, store)

    def read(self, reading: Reading) -> Iterator[Entry]:
        from session_import.agents.amp.reader import read_entries

        return read_entries(reading)

    def recognises(self, path: Path, records: list[dict[str, Any]]) -> bool:
        from session_import.agents.amp.store import thread_id

        return path.suffix == ".json" and thread_id(str(path)) is not None
