"""Claude Code's own tools."""

from session_import.agents.kit.tools import Tool, Toolset
from session_import.model import EditFile, ReadFile, Shell, WriteFile

TOOLS = Toolset(
    Tool("Bash", Shell, command="command"),
    Tool("Read", ReadFile, path="file_path", offset="offset", limit="limit"),
    Tool("Write", WriteFile, path="file_path", content="content"),
    Tool("Edit", EditFile, path="file_path", old="old_string", new="new_string", everywhere="replace_all"),
    changes={"Edit": "file_path", "MultiEdit": "file_path", "NotebookEdit": "notebook_path"},
)
