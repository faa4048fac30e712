"""Amp's own tools, and what their runs leave."""

from typing import Any

import msgspec

from session_import.agents.kit.tools import Tool, Toolset, patched_paths
from session_import.model import Action, ChangeFiles, EditFile, ReadFile, Shell, ToolResult, WriteFile

_FAILED = ("error", "cancelled", "rejected-by-user")


class _Tools(Toolset):
    def action_of(self, name: str, arguments: Any) -> Action | None:
        match name, arguments:
            case "Bash" | "shell_command", {"cmd": str(command)} | {"command": str(command)}:
                return Shell(command)
            case "Read" | "read_file", {"path": str(path), "read_range": [int(first), int(last)]} if last >= first:
                return ReadFile(path, first, last - first + 1)
            case "apply_patch", {"patchText": str(patch)} if paths := patched_paths(patch):
                return ChangeFiles(paths)
        return super().action_of(name, arguments)


TOOLS = _Tools(
    Tool("Read", ReadFile, path="path"),
    Tool("read_file", ReadFile, path="path"),
    Tool("create_file", WriteFile, path="path", content="content"),
    Tool("edit_file", EditFile, path="path", old="old_str", new="new_str", everywhere="replace_all"),
    changes=dict.fromkeys(("create_file", "edit_file", "undo_edit", "format_file", "delete_file"), "path"),
)


def result_of(call_id: str, run: dict[str, Any]) -> ToolResult:
    result, status = run.get("result"), run.get("status")
    code = result.get("exitCode") if isinstance(result, dict) else None
    code = code if type(code) is int else None
    texts = [_as_text(result), _as_text(run.get("error") or run.get("reason"))]
    return ToolResult(call_id, "\n".join(filter(None, texts)), status in _FAILED or bool(code), code)


def _as_text(value: object) -> str:
    match value:
        case None:
            return ""
        case str(text) | {"output": str(text)} | {"content": str(text)} | {"diff": str(text)}:
            return text
        case {"message": str(text), **rest} if rest.keys() <= {"errorCode", "absolutePath", "stack"}:
            return text
    return msgspec.json.encode(value).decode()
