"""Hermes."""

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


class Hermes(Agent):
    name = "hermes"
    label = "Hermes"
    marker = "☿"
    colour = "#d4a017"
    store_variables = ("HERMES_HOME",)
    reads = "tools, reasoning, images, usage, undo, compactions, subagents, profiles, older files and exports"
    checked = "the real program"
    streams = False

    def stores(self, env: Environment) -> list[Path]:
        home = env.folder("HERMES_HOME", ".hermes")
        if sys.platform == "win32" and not env.variables.get("HERMES_HOME"):
            return [env.app_data() / "hermes", home]
        return [home]

    def discover(self, store: Path) -> Iterator[Source | Problem]:
        from session_import.agents.hermes.store import find_sessions

        return find_sessions(self.name, store)

    def read(self, reading: Reading) -> Iterator[Entry]:
        from session_import.agents.hermes.reader import read_entries

        return read_entries(reading)

    def recognises(self, path: Path, records: list[dict[str, Any]]) -> bool:
        from session_import.agents.hermes.store import is_own

        return is_own(path, records)
