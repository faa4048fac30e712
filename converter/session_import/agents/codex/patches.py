"""Codex's `apply_patch` language: writing a patch, and the changes that the screen draws for one."""

import re
from difflib import SequenceMatcher
from typing import Any

from session_import.model import EditFile, WriteFile

_FILE_HEADING = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n", re.MULTILINE)
_MOVE = re.compile(r"\*\*\* Move to: (.+)")
_HUNK_HEADING = re.compile(r"^@@.*\n", re.MULTILINE)


def patch_for(action: WriteFile | EditFile) -> str | None:
    """None where no patch means the same: a patch ends each line that it adds, and changes one place."""
    if action.path.splitlines() != [action.path]:
        return None
    if isinstance(action, WriteFile):
        if not action.content.endswith("\n"):
            return None
        body = [f"*** Add File: {action.path}", *("+" + line for line in _lines(action.content))]
    else:
        old, new = _lines(action.old), _lines(action.new)
        joins_lines = bool(new) and action.old.endswith("\n") != action.new.endswith("\n")
        if action.everywhere or not old or old == new or joins_lines:
            return None
        body = [f"*** Update File: {action.path}", "@@", *_hunk(old, new)]
    return "\n".join(["*** Begin Patch", *body, "*** End Patch\n"])


def changes_in(patch: str) -> dict[str, dict[str, Any]]:
    changes: dict[str, dict[str, Any]] = {}
    pieces = _FILE_HEADING.split(patch)
    for verb, path, body in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        if verb == "Update":
            move = _MOVE.match(body)
            changes[path] = {"type": "update", "unified_diff": _unified(body), "move_path": move and move[1]}
        else:
            content = "".join(line[1:] + "\n" for line in _lines(body) if line.startswith("+"))
            changes[path] = {"type": verb.lower(), "content": content}
    return changes


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _hunk(old: list[str], new: list[str]) -> list[str]:
    lines = []
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        lines += [(" " if kind == "equal" else "-") + line for line in old[old_start:old_end]]
        lines += ["+" + line for line in new[new_start:new_end] if kind != "equal"]
    return lines


def _unified(body: str) -> str:
    """The screen needs line numbers and a patch has none, so they count the lines that are shown."""
    diff, old_start, new_start = [], 1, 1
    for hunk in _HUNK_HEADING.split(body):
        if lines := [line or " " for line in _lines(hunk) if line[:1] in " +-"]:
            old, new = (sum(line[0] != other for line in lines) for other in "+-")
            diff += [f"@@ -{old_start},{old} +{new_start},{new} @@", *lines]
            old_start, new_start = old_start + old, new_start + new
    return "".join(line + "\n" for line in diff)
