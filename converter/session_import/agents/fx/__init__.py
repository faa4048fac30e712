"""fx."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from session_import.agents.kit.agent import Agent, Source
from session_import.environment import Environment
from session_import.model import Entry, Problem

if TYPE_CHECKING:
    from session_import.agents.kit.reading import Reading


class Fx(Agent):
    name = "fx"
    label = "fx"
    marker = "ƒ"
    colour = "#c8a2c8"
    reads = "tools, usage, title, folder, subagents, summaries"
    checked = "a real capture"
    streams = False
    file_name = "log.jsonl"

    def stores(self, env: Environment) -> list[Path]:
        return [env.home / ".fx/sessions"]

    def discover(self, store: Path) -> Iterator[Source | Problem]:
        from session_import.agents.fx.store import find_sessions

        return find_sessions(self.name, store)

    def read(self, reading: Reading) -> Iterator[Entry]:
        from session_import.agents.fx.reader import read_entries

        return read_entries(reading)

    def recognises(self, path: Path, records: list[dict[str, Any]]) -> bool:
        from session_import.agents.fx.store import is_own

        return is_own(path, records)
