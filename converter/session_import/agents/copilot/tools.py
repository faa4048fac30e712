"""Copilot's own tools."""

from typing import Any

from session_import.agents.kit.tools import Tool, Toolset, patched_paths
from session_import.model import Action, ChangeFiles, EditFile, ReadFile, Shell, WriteFile

QUESTION_TOOL = "ask_user"

_TOOLS = Toolset(
    Tool("bash", Shell, command="command"),
    Tool("powershell", Shell, command="command"),
    Tool("view", ReadFile, path="path"),
    Tool("create", WriteFile, path="path", content="file_text"),
    Tool("edit", EditFile, path="path", old="old_str", new="new_str"),
    changes=dict.fromkeys(("create", "edit", "insert"), "path"),
)
_TO_THE_END = -1


def action_of(name: str, arguments: dict[str, Any] | str) -> Action | None:
    match name, arguments:
        case "str_replace_editor", {"command": str(command)}:  # the one file tool of early versions
            return action_of("edit" if command == "str_replace" else command, arguments)
        case "view", {"path": str(path), "view_range": [int(first), int(last)]}:
            return ReadFile(path, first, last - first + 1 if last >= first else None)
        case "apply_patch", str(patch) | {"input": str(patch)} | {"patch": str(patch)}:
            paths = patched_paths(patch)
            return ChangeFiles(paths) if paths else None
    return _TOOLS.action_of(name, arguments)


def own_call(action: Action) -> tuple[str, dict[str, Any]] | None:
    if isinstance(action, ReadFile) and (action.offset or action.limit):
        first = action.offset or 1
        last = first + action.limit - 1 if action.limit else _TO_THE_END
        return "view", {"path": action.path, "view_range": [first, last]}
    return _TOOLS.call_for(action)
