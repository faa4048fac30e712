"""An agent's own tools as data, from which calls are both understood and written."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec

from session_import.model import Action, ChangeFiles, Shell

_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)", re.MULTILINE)


class Tool:
    """A tool whose arguments are an action's fields under other names: `Tool("Bash", Shell, command="command")`."""

    def __init__(self, name: str, action: type[Action], /, **argument_names: str) -> None:
        self.name = name
        self.action = action
        self.argument_names = argument_names


class Toolset:
    """Where several tools have one kind of action, calls are written with the first that can express it.

    `changes` names the other tools that change a file, each with the argument that holds its path.
    """

    def __init__(self, *tools: Tool, changes: Mapping[str, str] | None = None) -> None:
        self._tools = tools
        self._path_arguments = changes or {}
        self._by_name = {tool.name: tool for tool in tools}

    def action_of(self, name: str, arguments: Mapping[str, Any] | str) -> Action | None:
        if isinstance(arguments, str):
            return None
        if tool := self._by_name.get(name):
            if tool.action is Shell and type(command := arguments.get(tool.argument_names["command"])) is str:
                return Shell(command)  # most calls, and several times faster than the general way
            fields = {field: arguments[key] for field, key in tool.argument_names.items() if key in arguments}
            try:
                return msgspec.convert(fields, tool.action)
            except msgspec.ValidationError:
                pass
        path = arguments.get(self._path_arguments[name]) if name in self._path_arguments else None
        return ChangeFiles((path,)) if isinstance(path, str) else None

    def call_for(self, action: Action) -> tuple[str, dict[str, Any]] | None:
        """The name and arguments of a call with this meaning."""
        fields = msgspec.to_builtins(action)
        del fields["type"]
        for tool in self._tools:
            if tool.action is type(action) and fields.keys() <= tool.argument_names.keys():
                return tool.name, {tool.argument_names[field]: value for field, value in fields.items()}
        return None


def patched_paths(patch: str) -> tuple[str, ...]:
    """The files that a patch in the `*** Begin Patch` format changes, each once."""
    return tuple(dict.fromkeys(_PATCHED_FILE.findall(patch)))
