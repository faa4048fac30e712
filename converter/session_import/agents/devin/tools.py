"""Devin's own tools."""

from typing import Any

from session_import.agents.kit.tools import Tool, Toolset
from session_import.model import Action, EditFile, ReadFile, Shell, WriteFile

_TOOLS = Toolset(
    Tool("exec", Shell, command="command"),
    Tool("read", ReadFile, path="file_path", offset="offset", limit="limit"),
    Tool("write", WriteFile, path="file_path", content="content"),
    Tool("edit", EditFile, path="file_path", old="old_string", new="new_string", everywhere="replace_all"),
    changes={"edit": "file_path"},
)


def action_of(name: str, arguments: dict[str, Any] | str) -> Action | None:
    if isinstance(arguments, dict) and "path" in arguments:
        arguments = {"file_path": arguments["path"], **arguments}
    return _TOOLS.action_of(name, arguments)
