"""List every agent's sessions on this machine, and what could not be read."""

from session_import import History, Problem, SessionImportError

history = History()
for found in history.scan():
    if isinstance(found, Problem):
        print("problem:", found.path, found.message)
        continue
    try:
        info = history.read(found).info
        print(info.ref, info.turns, info.title)
    except SessionImportError as error:
        print("problem:", error)
