"""Cline."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from session_import.agents.kit.agent import Agent, Source
from session_import.environment import Environment
from session_import.model import Entry, Problem

if TYPE_CHECKING:
    from session_import.agents.kit.reading import Reading

_EDITORS = ("Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf")


class Cline(Agent):
    name = "cline"
    label = "Cline"
    marker = "◐"
    colour = "#a074e8"
    store_variables = ("CLINE_SESSION_DATA_DIR", "CLINE_DATA_DIR", "CLINE_DIR")
    reads = "CLI sessions and the extension's tasks: reasoning, images, tools, usage, subagents"
    checked = "the real program"
    streams = False
    file_name = "session.messages.json"

    def stores(self, env: Environment) -> list[Path]:
        if sessions := env.variables.get("CLINE_SESSION_DATA_DIR"):
            own = env.path(sessions)
        elif data := env.variables.get("CLINE_DATA_DIR"):
            own = env.path(data) / "sessions"
        else:
            own = env.folder("CLINE_DIR", ".cline") / "data/sessions"
        config = env.app_config()
        return [own, *(config / f"{editor}/User/globalStorage/saoudrizwan.claude-dev/tasks" for editor in _EDITORS)]

    def discover(self, store: Path) -> Iterator[Source | Problem]:
        from session_import.agents.cline.store import find_sessions

        return find_sessions(self.name, store)

    def read(self, reading: Reading) -> Iterator[Entry]:
        from session_import.agents.cline.reader import read_entries

        return read_entries(reading)

    def recognises(self, path: Path, records: list[dict[str, Any]]) -> bool:
        from session_import.agents.cline.store import is_session_file

        return is_session_file(path)
