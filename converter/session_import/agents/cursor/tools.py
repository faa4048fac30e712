"""The tools of Cursor's CLI and editor, under the names of several versions."""

from typing import Any

import msgspec

from session_import.agents.kit.blocks import call_input
from session_import.agents.kit.tools import Tool, Toolset, patched_paths
from session_import.model import Action, ChangeFiles, EditFile, ReadFile, Shell, ToolCall, WriteFile

_PATH_NAMES = ("path", "file_path", "target_file", "targetFile", "relativeWorkspacePath")
_SHELLS = ("Shell", "run_terminal_cmd", "run_terminal_command", "run_terminal_command_v2")
_READERS = ("Read", "ReadFile", "read_file", "read_file_v2")
_WRITERS = ("Write", "write", "write_file")
_EDITORS = ("StrReplace", "Edit", "search_replace")
_CHANGERS = ("Delete", "delete_file", "edit_file", "edit_file_v2", "MultiEdit", "apply_patch", "ApplyPatch")
_TOOLS = Toolset(
    *(Tool(name, Shell, command="command") for name in _SHELLS),
    *(Tool(name, ReadFile, path="path", offset="offset", limit="limit") for name in _READERS),
    *(Tool(name, WriteFile, path="path", content="contents") for name in _WRITERS),
    *(
        Tool(name, EditFile, path="path", old="old_string", new="new_string", everywhere="replace_all")
        for name in _EDITORS
    ),
    changes=dict.fromkeys((*_WRITERS, *_EDITORS, *_CHANGERS), "path"),
)


def call_of(call_id: str, name: str, given: object) -> ToolCall:
    arguments = call_input(given)
    return ToolCall(call_id, name, arguments, _action(name, arguments))


def as_text(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else msgspec.json.encode(value).decode()


def _action(name: str, arguments: dict[str, Any] | str) -> Action | None:
    match name, arguments:
        case "apply_patch" | "ApplyPatch", str(patch) | {"patch": str(patch)} if paths := patched_paths(patch):
            return ChangeFiles(paths)
    if isinstance(arguments, str):
        return None
    path = next((arguments[key] for key in _PATH_NAMES if key in arguments), None)
    return _TOOLS.action_of(name, {"contents": arguments.get("content"), **arguments, "path": path})
