"""The agents that ship with the product."""

from session_import.agents.claude import Claude
from session_import.agents.codex import Codex
from session_import.agents.kit.agent import Agent
from session_import.agents.pi import Pi

BUILT_IN: tuple[Agent, ...] = (
    Claude(),
    Codex(),
    Pi(),
)
DEFAULT_TARGET = Pi.name
