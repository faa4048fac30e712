"""Asking pi through `pi --print`."""

import os
from pathlib import Path

import msgspec

from session_import.agents.kit.asking import Asker, Reply, Way, events
from session_import.environment import Environment
from session_import.errors import SessionImportError
from session_import.model import SessionInfo

_PRINT = ("pi", "--print", "--mode", "json", "--offline")
_TEXT_ONLY = ("--no-tools", "--no-extensions", "--no-mcp", "--no-skills", "--no-prompt-templates")
_SESSION_FOLDER = "PI_CODING_AGENT_SESSION_DIR"


class _Block(msgspec.Struct):
    type: str
    text: str = ""


class _Message(msgspec.Struct, rename="camel"):
    role: str
    content: list[_Block]
    stop_reason: str = ""
    error_message: str = ""


class _Event(msgspec.Struct):
    type: str
    id: str | None = None
    message: _Message | None = None


class PiAsker(Asker):
    stays_on = ("AGENTS.md and CLAUDE.md",)
    session_variables = ("PI_SESSION_FILE", "PI_PROVIDER", "PI_MODEL", "PI_REASONING_LEVEL")
    folder_variables = ("PI_CODING_AGENT_DIR", _SESSION_FOLDER)
    scratch_variable = _SESSION_FOLDER  # pi refuses --fork with --no-session
    takes_path = True

    def command(self, session: SessionInfo, way: Way, env: Environment, cwd: Path) -> list[str]:
        if way != "in_place" and not _ends_its_last_line(session.path):
            raise SessionImportError(
                "cannot_ask",
                f"The last line of {session.path} has no line end, and pi would add one to it. "
                f"Wait until pi has written it, or ask a copy: session-import import {session.ref}",
            )
        return [*_PRINT, "--session" if way == "in_place" else "--fork", session.path, *_TEXT_ONLY]

    def fresh_command(self, env: Environment, cwd: Path) -> list[str]:
        return [*_PRINT, "--no-session", *_TEXT_ONLY]

    def reply(self, output: bytes) -> Reply:
        reply = Reply()
        for event in events(output, _Event):
            if event.type == "session":
                reply.session_id = event.id
            elif event.type == "message_end" and (message := event.message) and message.role == "assistant":
                reply.text = "\n".join(block.text for block in message.content if block.type == "text")
                failed = message.stop_reason in ("error", "aborted")
                reply.failure = (message.error_message or message.stop_reason) if failed else None
        return reply


def _ends_its_last_line(path: str) -> bool:
    with open(path, "rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read() == b"\n"
