"""Grok's own tools."""

from session_import.agents.kit.tools import Tool, Toolset
from session_import.model import EditFile, ReadFile, Shell, WriteFile

TOOLS = Toolset(
    Tool("run_terminal_command", Shell, command="command"),
    Tool("run_terminal_cmd", Shell, command="command"),
    Tool("read_file", ReadFile, path="target_file", offset="offset", limit="limit"),
    Tool("search_replace", EditFile, path="file_path", old="old_string", new="new_string", everywhere="replace_all"),
    Tool("write", WriteFile, path="file_path", content="content"),
    changes=dict.fromkeys(("search_replace", "write"), "file_path"),
)
