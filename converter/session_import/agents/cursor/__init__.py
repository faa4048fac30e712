"""Cursor."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from session_import.agents.kit.agent import Agent, Source
from session_import.environment import Environment
from session_import.model import Entry, Problem

if TYPE_CHECKING:
    from session_import.agents.kit.integration import Integration
    from session_import.agents.kit.reading import Reading


class Cursor(Agent):
    name = "cursor"
    label = "Cursor"
    marker = "▲"
    colour = "#8fa1b3"
    store_variables = ("CURSOR_CONFIG_DIR",)
    reads = "CLI transcripts, chat stores and the editor's database: reasoning, tools, usage, subagents"
    checked = "a real capture"
    streams = False

    def stores(self, env: Environment) -> list[Path]:
        chats = env.folder("XDG_CONFIG_HOME", ".config") / "cursor/chats"
        return [env.folder("CURSOR_CONFIG_DIR", ".cursor"), chats, env.app_config() / "Cursor/User"]

    def discover(self, store: Path) -> Iterator[Source | Problem]:
        from session_import.agents.cursor.store import find_sessions

        return find_sessions(self.name, store)

    def read(self, reading: Reading) -> Iterator[Entry]:
        from session_import.agents.cursor.reader import read_entries

        return read_entries(reading)

    def recognises(self, path: Path, records: list[dict[str, Any]]) -> bool:
        from session_import.agents.cursor.store import is_own_file

        return is_own_file(path, records)

    def integration(self) -> Integration:
        from session_import.agents.cursor.integration import CursorIntegration

        return CursorIntegration()
