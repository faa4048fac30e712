"""The flat lines of `droid exec --output-format stream-json`, whose spelling varies between versions."""

from typing import Any

import msgspec

from session_import.agents.droid.tools import TOOLS
from session_import.agents.kit.blocks import call_input
from session_import.model import ToolCall, ToolResult, Usage

Line = dict[str, Any]


def first(line: Line, *names: str) -> Any:
    return next((line[name] for name in names if line.get(name) is not None), None)


def call_of(line: Line) -> ToolCall:
    name = str(first(line, "toolName", "tool_name", "name") or "")
    arguments = call_input(first(line, "parameters", "input", "arguments"))
    return ToolCall(_call_id(line), name, arguments, TOOLS.action_of(name, arguments))


def result_of(line: Line) -> ToolResult:
    value = first(line, "value", "result", "output", "content", "error")
    details = {**line, **value} if isinstance(value, dict) else line
    code = first(details, "exitCode", "exit_code")
    code = code if type(code) is int else None
    flag = first(details, "isError", "is_error", "error")
    failed = bool(code) or (flag.lower() not in ("", "false", "0") if isinstance(flag, str) else bool(flag))
    if isinstance(value, dict) and not value.keys().isdisjoint(("stdout", "stderr")):
        value = "\n".join(str(value[name]) for name in ("stdout", "stderr", "error") if value.get(name))
    text = value if isinstance(value, str) else "" if value is None else msgspec.json.encode(value).decode()
    return ToolResult(_call_id(line), text, failed, code)


def usage_of(tokens: object) -> Usage | None:
    """From a `completion` line or from the settings file."""
    if not isinstance(tokens, dict):
        return None
    counts = (
        first(tokens, "inputTokens", "input_tokens"),
        first(tokens, "outputTokens", "output_tokens"),
        first(tokens, "cacheReadTokens", "cache_read_input_tokens"),
        first(tokens, "cacheCreationTokens", "cache_creation_input_tokens"),
    )
    fresh, output, read, written = (count if type(count) is int else 0 for count in counts)
    return Usage(fresh, output, read, written)


def _call_id(line: Line) -> str:
    return str(first(line, "toolCallId", "tool_call_id", "toolCallID", "id") or "")
