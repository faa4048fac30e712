"""pi's own tools."""

from typing import Any

from session_import.agents.kit.tools import Tool, Toolset
from session_import.model import Action, EditFile, ReadFile, Shell, WriteFile

_TOOLS = Toolset(
    Tool("bash", Shell, command="command"),
    Tool("read", ReadFile, path="path", offset="offset", limit="limit"),
    Tool("write", WriteFile, path="path", content="content"),
    Tool("edit", EditFile, path="path", old="oldText", new="newText"),  # the shape in older sessions
    changes={"edit": "path"},
)


def action_of(name: str, arguments: dict[str, Any] | str) -> Action | None:
    match name, arguments:
        case "edit", {"path": str(path), "edits": [{"oldText": str(old), "newText": str(new)}]}:
            return EditFile(path, old, new)
    return _TOOLS.action_of(name, arguments)


def own_call(action: Action) -> tuple[str, dict[str, Any]] | None:
    if isinstance(action, EditFile) and not action.everywhere:
        return "edit", {"path": action.path, "edits": [{"oldText": action.old, "newText": action.new}]}
    return _TOOLS.call_for(action)
