"""Kiro."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from session_import.agents.kit.agent import Agent, Source
from session_import.environment import Environment
from session_import.model import Entry, Problem

if TYPE_CHECKING:
    from session_import.agents.kit.reading import Reading


class Kiro(Agent):
    name = "kiro"
    label = "Kiro"
    marker = "◍"
    colour = "#9046ff"
    store_variables = ("KIRO_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME")
    reads = "reasoning, images, tools, summaries; the IDE's stores and the CLI's database from a description"
    checked = "a real capture"
    streams = False

    def stores(self, env: Environment) -> list[Path]:
        return [
            env.folder("KIRO_HOME", ".kiro") / "sessions",
            env.app_data() / "kiro-cli/data.sqlite3",
            env.app_config() / "Kiro/User/globalStorage/kiro.kiroagent",
        ]

    def discover(self, store: Path) -> Iterator[Source | Problem]:
        from session_import.agents.kiro.discovery import find_sessions

        return find_sessions(self.name, store)

    def read(self, reading: Reading) -> Iterator[Entry]:
        from session_import.agents.kiro.reader import read_entries

        return read_entries(reading)

    def recognises(self, path: Path, records: list[dict[str, Any]]) -> bool:
        from session_import.agents.kiro.discovery import is_own_file

        return is_own_file(path, records)
