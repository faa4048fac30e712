"""Print the commands that a session ran and the files that it changed: `python what_was_done.py REF`."""

import sys

from session_import import History, file_changes, tool_uses

session = History().read(sys.argv[1])
for use in tool_uses(session):
    if use.command:
        print(f"turn {use.turn}: {use.command}{' (failed)' if use.failed else ''}")
print("changed:", ", ".join(file_changes(session)))
