"""The agents that ship with the product."""

from session_import.agents.acp import Acp
from session_import.agents.aider import Aider
from session_import.agents.amp import Amp
from session_import.agents.antigravity import Antigravity
from session_import.agents.claude import Claude
from session_import.agents.cline import Cline
from session_import.agents.codex import Codex
from session_import.agents.copilot import Copilot
from session_import.agents.crush import Crush
from session_import.agents.cursor import Cursor
from session_import.agents.deepseek import DeepSeek
from session_import.agents.devin import Devin
from session_import.agents.droid import Droid
from session_import.agents.fx import Fx
from session_import.agents.gemini import Gemini
from session_import.agents.goose import Goose
from session_import.agents.grok import Grok
from session_import.agents.hermes import Hermes
from session_import.agents.jcode import JCode
from session_import.agents.kimi import Kimi
from session_import.agents.kiro import Kiro
from session_import.agents.kit.agent import Agent
from session_import.agents.morph import Morph
from session_import.agents.oar import Oar
from session_import.agents.openclaw import OpenClaw
from session_import.agents.opencode import OpenCode
from session_import.agents.pi import Pi
from session_import.agents.qwen import Qwen
from session_import.agents.vibe import Vibe

BUILT_IN: tuple[Agent, ...] = (
    Claude(),
    Codex(),
    Pi(),
    OpenCode(),
    Gemini(),
    Qwen(),
    Copilot(),
    Cursor(),
    Crush(),
    JCode(),
    Cline(),
    Droid(),
    Kimi(),
    Grok(),
    Hermes(),
    OpenClaw(),
    Devin(),
    DeepSeek(),
    Antigravity(),
    Fx(),
    Morph(),
    Oar(),
    Acp(),
    Aider(),
    Amp(),
    Goose(),
    Kiro(),
    Vibe(),
)
DEFAULT_TARGET = Pi.name
