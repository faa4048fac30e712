"""Aider."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from session_import.agents.kit.agent import Agent, Source
from session_import.environment import Environment
from session_import.model import Entry, Problem

if TYPE_CHECKING:
    from session_import.agents.kit.reading import Reading


class Aider(Agent):
    name = "aider"
    label = "Aider"
    marker = "◇"
    colour = "#14b014"
    store_variables = ("AIDER_CHAT_HISTORY_FILE",)
    reads = "reasoning, rounded usage; the current project's history unless others are named"
    checked = "a real capture"
    streams = False
    file_name = ".aider.chat.history.md"

    def stores(self, env: Environment) -> list[Path]:
        if chosen := env.variables.get("AIDER_CHAT_HISTORY_FILE"):
            return [env.path(chosen)]
        # Aider keeps no list of projects. It writes at the root of the repository, or else where it was started.
        folders = [env.cwd]
        for folder in (env.cwd, *env.cwd.parents):
            if os.path.exists(f"{folder}/.git"):
                folders.append(folder)
                break
        return [folder / self.file_name for folder in dict.fromkeys(folders)]

    def discover(self, store: Path) -> Iterator[Source | Problem]:
        from session_import.agents.aider.discovery import find_sessions

        return find_sessions(self.name, store)

    def read(self, reading: Reading) -> Iterator[Entry]:
        from session_import.agents.aider.reader import read_entries

        return read_entries(reading)

    def recognises(self, path: Path, records: list[dict[str, Any]]) -> bool:
        from session_import.agents.aider.discovery import is_own_file

        return is_own_file(path, records)
