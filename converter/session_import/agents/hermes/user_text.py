"""Telling what a person typed from what Hermes stores under the user's role."""

import re

from session_import.agents.kit.blocks import typed
from session_import.model import Block, Injected, Text

_NOTICES = (
    "[System: ",
    "[IMPORTANT: Background process ",
    "[IMPORTANT: MCP servers have been reloaded",
    "[SYSTEM: Background process ",
    "[Your active task list was preserved across context compression]",
    "Continue from the compressed conversation context above. This marker",
    "You just executed tool calls but returned an empty response.",
    "You've reached the maximum number of tool-calling iterations allowed.",
)
_LEADING_NOTE = re.compile(r"\[System note: .*?\](?:\n+|\Z)", re.DOTALL)
_SKILL = re.compile(r'\[(?:IMPORTANT|SYSTEM): The user has invoked the "([^"\n]+)" skill')
_INSTRUCTION = "The user has provided the following instruction alongside the skill invocation: "


def prompt_blocks(text: str) -> tuple[Block, ...]:
    if skill := _SKILL.match(text):  # `/name words` is stored with the skill's body in place of its name
        body, _, words = text.partition(_INSTRUCTION)
        words = words.partition("\n\n[Runtime note: ")[0]
        return Injected("skill", body), Text(f"/{skill[1]} {words}".strip())
    if note := _LEADING_NOTE.match(text):
        return Injected("note", note[0]), *prompt_blocks(text[note.end() :])
    return (Injected("notice", text),) if text.startswith(_NOTICES) else typed(text)
