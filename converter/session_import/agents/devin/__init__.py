"""Devin."""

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


class Devin(Agent):
    name = "devin"
    label = "Devin"
    marker = "⬡"
    colour = "#21c19a"
    store_variables = ("XDG_DATA_HOME",)
    reads = "tools, reasoning, images, usage, branches; the database and transcripts"
    checked = "a description"
    streams = False
    file_name = "transcript.json"

    def stores(self, env: Environment) -> list[Path]:
        folders = [env.xdg_data()]
        if sys.platform in ("darwin", "win32"):
            folders.append(env.app_config())
        return [folder / "devin/cli" for folder in folders]

    def discover(self, store: Path) -> Iterator[Source | Problem]:
        from session_import.agents.devin.store import find_sessions

        return find_sessions(self.name, store)

    def read(self, reading: Reading) -> Iterator[Entry]:
        from session_import.agents.devin.reader import read_entries

        return read_entries(reading)

    def recognises(self, path: Path, records: list[dict[str, Any]]) -> bool:
        from session_import.agents.devin.store import is_own

        return is_own(path, records)
