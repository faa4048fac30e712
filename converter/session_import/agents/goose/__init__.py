"""Goose."""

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


class Goose(Agent):
    name = "goose"
    label = "Goose"
    marker = "⌁"
    colour = "#af875f"
    store_variables = ("GOOSE_PATH_ROOT", "XDG_DATA_HOME")
    reads = "reasoning, images, tools, usage, subagents, summaries"
    checked = "a description"

    def stores(self, env: Environment) -> list[Path]:
        if root := env.variables.get("GOOSE_PATH_ROOT"):
            return [env.path(root) / "data/sessions"]
        if sys.platform == "win32":
            return [env.app_config() / "Block/goose/data/sessions"]
        return [env.xdg_data() / "goose/sessions"]

    def discover(self, store: Path) -> Iterator[Source | Problem]:
        from session_import.agents.goose.discovery import find_sessions

        return find_sessions(self.name, store)

    def read(self, reading: Reading) -> Iterator[Entry]:
        from session_import.agents.goose.reader import read_entries

        return read_entries(reading)

    def recognises(self, path: Path, records: list[dict[str, Any]]) -> bool:
        from session_import.agents.goose.discovery import is_own_file

        return is_own_file(path, records)
