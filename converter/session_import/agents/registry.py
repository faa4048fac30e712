"""The agents that ship with the product."""

from session_import.agents.claude import Claude
from session_import.agents.codex import Codex
from session_import.agents.copilot import Copilot
from session_import.agents.gemini import Gemini
from session_import.agents.kit.agent import Agent
from session_import.agents.opencode import OpenCode
from session_import.agents.pi import Pi
from session_import.agents.qwen import Qwen

BUILT_IN: tuple[Agent, ...] = (
    Claude(),
    Codex(),
    Pi(),
    OpenCode(),
    Gemini(),
    Qwen(),
    Copilot(),
)
DEFAULT_TARGET = Pi.name
