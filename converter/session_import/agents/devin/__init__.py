"""Devin."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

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

    def stores(self, env: Environment) -> list[Path]:
        return []

    def discover(self, store: Path) -> Iterator[Source | Problem]:
        raise NotImplementedError

    def read(self, reading: Reading) -> Iterator[Entry]:
        raise NotImplementedError
