"""The public API. Import these names from `session_import`."""

from session_import.agents.kit.agent import Agent, Source
from session_import.doctor import Checkup
from session_import.errors import SessionImportError
from session_import.history import History
from session_import.importing.options import ImportResult
from session_import.installing import Changes
from session_import.losses import Loss, LossKind
from session_import.model import (
    Action,
    Block,
    ChangeFiles,
    EditFile,
    Entry,
    Image,
    Injected,
    Origin,
    Problem,
    ReadFile,
    Reasoning,
    Session,
    SessionInfo,
    Shell,
    Summary,
    Text,
    ToolCall,
    ToolResult,
    Unknown,
    Usage,
    WriteFile,
)
from session_import.opening import Launch
from session_import.search.finder import FindResult, Hit
from session_import.search.refresh import IndexReport
from session_import.transcript import Message, Page, live_turns, messages
from session_import.validation import Validation, validate
from session_import.version import VERSION

__version__ = VERSION
__all__ = [
    "Action",
    "Agent",
    "Block",
    "ChangeFiles",
    "Changes",
    "Checkup",
    "EditFile",
    "Entry",
    "FindResult",
    "History",
    "Hit",
    "Image",
    "ImportResult",
    "IndexReport",
    "Injected",
    "Launch",
    "Loss",
    "LossKind",
    "Message",
    "Origin",
    "Page",
    "Problem",
    "ReadFile",
    "Reasoning",
    "Session",
    "SessionImportError",
    "SessionInfo",
    "Shell",
    "Source",
    "Summary",
    "Text",
    "ToolCall",
    "ToolResult",
    "Unknown",
    "Usage",
    "Validation",
    "WriteFile",
    "live_turns",
    "messages",
    "validate",
]
