"""OpenClaw."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from session_import.agents.kit.agent import Agent, Source
from session_import.environment import Environment
from session_import.model import Entry, Origin, Problem

if TYPE_CHECKING:
    from session_import.agents.kit.reading import Reading


class OpenClaw(Agent):
    name = "openclaw"
    label = "OpenClaw"
    marker = "≪"
    colour = "#e5484d"
    store_variables = ("OPENCLAW_STATE_DIR",)
    reads = "tools, reasoning, images, usage, branches, compactions, subagents, archives; SQLite and JSON Lines"
    checked = "the real program"
    builds_on = "pi"

    def stores(self, env: Environment) -> list[Path]:
        agents = env.folder("OPENCLAW_STATE_DIR", ".openclaw") / "agents"
        return [agents] if env.variables.get("OPENCLAW_STATE_DIR") else [agents, env.home / ".clawdbot/agents"]

    def discover(self, store: Path) -> Iterator[Source | Problem]:
        from session_import.agents.openclaw.store import find_sessions

        return find_sessions(self.name, store)

    def read(self, reading: Reading) -> Iterator[Entry]:
        from session_import.agents.openclaw.reader import read_entries

        return read_entries(reading)

    def raw_row(self, source: Source, origin: Origin) -> bytes:
        from session_import.agents.openclaw.database import stored_event

        return stored_event(source, origin)

    def recognises(self, path: Path, records: list[dict[str, Any]]) -> bool:
        from session_import.agents.openclaw.store import is_own

        return is_own(path, records)
