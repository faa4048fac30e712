"""Telling what a person typed from what Droid added under their role."""

import re

from session_import.agents.kit.blocks import typed
from session_import.model import Block, Injected

#: Only at the start of a line, since a person may well ask about such a tag.
_NOTICE = re.compile(r"^[ \t]*<(system-reminder|system-notification)>.*?(?:</\1>|\Z)", re.DOTALL | re.MULTILINE)
_ATTACHMENT = re.compile(r"Contents of .+(?:\(lines \d+.*\))?:\r?\n")
_INTERRUPTIONS = ("Request cancelled by user", "Request interrupted by user")


def user_blocks(text: str, *, follows_words: bool) -> list[Block]:
    if follows_words and _ATTACHMENT.match(text):
        return [Injected("attachment", text)]
    if text in _INTERRUPTIONS:
        return [Injected("interruption", text)]
    notices = [Injected(notice[1], notice[0]) for notice in _NOTICE.finditer(text)]
    return [*notices, *typed(_NOTICE.sub("", text).strip() if notices else text)]
