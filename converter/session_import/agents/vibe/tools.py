"""Vibe's own tools. A result is text, with a `name: value` line for each field."""

import ast
import re
from typing import Any

from msgspec.structs import replace

from session_import.agents.kit.blocks import answered, between_tags
from session_import.agents.kit.tools import Tool, Toolset
from session_import.model import Action, EditFile, ReadFile, Shell, ToolResult, WriteFile

_TOOLS = Toolset(
    Tool("bash", Shell, command="command"),
    Tool("read", ReadFile, path="file_path", offset="offset", limit="limit"),
    Tool("read_file", ReadFile, path="file_path", offset="offset", limit="limit"),
    Tool("write_file", WriteFile, path="file_path", content="content"),
    Tool("edit", EditFile, path="file_path", old="old_string", new="new_string", everywhere="replace_all"),
    changes={"search_replace": "file_path"},
)
_RETURNED = re.compile(r"\nreturncode: (-?\d{1,9})\s*\Z")
_FAILED = re.compile(r"^Return code: (-?\d{1,9})$", re.MULTILINE)


def action_of(name: str, arguments: dict[str, Any] | str) -> Action | None:
    match name, arguments:  # older versions, which count lines from 0
        case "read_file", {"path": str(path), **rest}:
            offset, limit = rest.get("offset"), rest.get("limit")
            return ReadFile(path, offset + 1 if type(offset) is int else None, limit if type(limit) is int else None)
        case "write_file", {"path": str(path), "content": str(content)}:
            return WriteFile(path, content)
    return _TOOLS.action_of(name, arguments)


def unframed(result: ToolResult, tool: str | None) -> ToolResult:
    text = result.text
    for tag in ("tool_error", "user_cancellation"):
        if text.startswith(f"<{tag}>"):
            code = _FAILED.search(text) if tool == "bash" else None
            return replace(
                result, text=between_tags(text, tag) or text, is_error=True, exit_code=int(code[1]) if code else None
            )
    if tool == "bash" and (ending := _RETURNED.search(text)):
        out, found, errors = ("\n" + text[: ending.start()]).partition("\nstdout: ")[2].rpartition("\nstderr: ")
        if found:
            gap = "\n" if out and errors and not out.endswith("\n") else ""
            return replace(result, text=out + gap + errors, is_error=ending[1] != "0", exit_code=int(ending[1]))
    return result


def answers_in(text: str) -> list[str]:
    """What a person answered to `ask_user_question`, which is stored as a Python literal."""
    try:
        answers = ast.literal_eval(text.partition("\n")[0].removeprefix("answers: "))
        return [answered(answer["question"], [answer["answer"]]) for answer in answers]
    except (ValueError, SyntaxError, TypeError, KeyError, RecursionError, MemoryError):
        return []
