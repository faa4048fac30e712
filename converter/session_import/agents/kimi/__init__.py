"""Kimi."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from session_import.agents.kit.agent import Agent, Source
from session_import.environment import Environment
from session_import.model import Entry, Problem

if TYPE_CHECKING:
    from session_import.agents.kit.reading import Reading


class Kimi(Agent):
    name = "kimi"
    label = "Kimi"
    marker = "☾"
    colour = "#2f8cff"
    store_variables = ("KIMI_CODE_HOME", "KIMI_SHARE_DIR")
    reads = "tools, reasoning, images, usage, undo, compactions, subagents; Kimi Code (from a capture) and kimi-cli"
    checked = "the real program"
    file_name = "wire.jsonl"

    def stores(self, env: Environment) -> list[Path]:
        return [
            env.folder("KIMI_CODE_HOME", ".kimi-code") / "sessions",
            env.folder("KIMI_SHARE_DIR", ".kimi") / "sessions",
        ]

    def discover(self, store: Path) -> Iterator[Source | Problem]:
        from session_import.agents.kimi.store import find_sessions

        return find_sessions(self.name, store)

    def read(self, reading: Reading) -> Iterator[Entry]:
        from session_import.agents.kimi.reader import read_entries

        return read_entries(reading)

    def recognises(self, path: Path, records: list[dict[str, Any]]) -> bool:
        from session_import.agents.kimi.store import is_own

        return is_own(path, records)
