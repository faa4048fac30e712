"""Crush."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from session_import.agents.kit.agent import Agent, Source
from session_import.environment import Environment
from session_import.model import Entry, Problem

if TYPE_CHECKING:
    from session_import.agents.kit.reading import Reading


class Crush(Agent):
    name = "crush"
    label = "Crush"
    marker = "♥"
    colour = "#ff60ff"
    store_variables = ("CRUSH_GLOBAL_DATA", "XDG_DATA_HOME")
    reads = "reasoning, images, tools, subagents, summaries"
    checked = "the real program"
    file_name = "crush.db"

    def stores(self, env: Environment) -> list[Path]:
        if chosen := env.variables.get("CRUSH_GLOBAL_DATA"):
            data = env.path(chosen)
        elif sys.platform == "win32" and not env.variables.get("XDG_DATA_HOME"):
            data = env.app_data() / "crush"
        else:
            data = env.xdg_data() / "crush"
        # Early versions keep no list of projects, so the current one is looked at too.
        return [data / "projects.json", env.cwd / ".crush/crush.db"]

    def discover(self, store: Path) -> Iterator[Source | Problem]:
        from session_import.agents.crush.discovery import find_sessions

        return find_sessions(self.name, store)

    def read(self, reading: Reading) -> Iterator[Entry]:
        from session_import.agents.crush.reader import read_entries

        return read_entries(reading)

    def recognises(self, path: Path, records: list[dict[str, Any]]) -> bool:
        from session_import.agents.crush.discovery import is_own_file

        return is_own_file(path, records)
