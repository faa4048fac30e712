"""Asking Codex through `codex exec`."""

import sys
from pathlib import Path
from typing import Any

import msgspec

from session_import.agents.codex.store import codex_home
from session_import.agents.kit.asking import Asker, Reply, Way, events
from session_import.environment import Environment
from session_import.errors import SessionImportError, reason
from session_import.model import SessionInfo

# The sandbox is accepted only before the subcommand.
_EXEC = ("codex", "exec", "--sandbox", "read-only", "--skip-git-repo-check")
_SUBCOMMANDS: dict[Way, tuple[str, ...]] = {"fork": ("fork", "--ephemeral"), "keep": ("fork",), "in_place": ("resume",)}
_FEATURES_OFF = (
    "shell_tool",
    "view_image",
    "multi_agent",
    "goals",
    "hooks",
    "apps",
    "plugins",
    "sleep_tool",
    "image_generation",
    "unbounded_connection_retries",
)
_SYSTEM_FOLDER = Path("/etc/codex")


class _Config(msgspec.Struct):
    mcp_servers: dict[str, dict[str, Any]] = {}


class _Item(msgspec.Struct):
    type: str = ""
    text: str = ""


class _Error(msgspec.Struct):
    message: str


class _Event(msgspec.Struct):
    type: str
    thread_id: str | None = None
    item: _Item | None = None
    error: _Error | None = None


class CodexAsker(Asker):
    stays_on = (
        "message_user, and for some models apply_patch and exec, in a read-only sandbox",
        "AGENTS.md",
        "skills named as $name",
    )
    folder_variables = ("CODEX_HOME", "CODEX_SQLITE_HOME")

    def command(self, session: SessionInfo, way: Way, env: Environment, cwd: Path) -> list[str]:
        if session.archived:
            message = f"Codex cannot answer from an archived thread. Run `codex unarchive {session.id}` first."
            raise SessionImportError("cannot_ask", message)
        if way != "in_place" and session.path.endswith(".zst"):
            raise SessionImportError(
                "cannot_ask",
                "To fork a compressed thread, Codex would unpack it in the store. "
                f"Ask a copy: session-import import {session.ref} --to codex",
            )
        return [*_EXEC, *_SUBCOMMANDS[way], *_text_only(env, cwd), session.id, "-"]

    def fresh_command(self, env: Environment, cwd: Path) -> list[str]:
        return [*_EXEC, "--ephemeral", *_text_only(env, cwd), "-"]

    def reply(self, output: bytes) -> Reply:
        reply = Reply()
        for event in events(output, _Event):
            if event.type == "thread.started":
                reply.session_id = event.thread_id
            elif event.type == "item.completed" and event.item and event.item.type == "agent_message":
                reply.text = event.item.text
            elif event.type == "turn.failed" and event.error:
                reply.failure = event.error.message
        return reply

    def is_running(self, session: SessionInfo, env: Environment) -> bool:
        """Where the lock cannot be tried, Codex still refuses a second writer."""
        if sys.platform != "win32":
            import fcntl

            try:
                with open(codex_home(env) / "thread-writer-locks" / f"{session.id}.lock", "rb") as lock:
                    fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except OSError as error:
                return isinstance(error, BlockingIOError)
        return False


def _text_only(env: Environment, cwd: Path) -> list[str]:
    # A thread that began with subagent tools keeps them when only the feature is off.
    settings = ['web_search="disabled"', "notify=[]", "agents.enabled=false"]
    # One inline table, since a dotted key cannot hold a name with a dot. Each entry is a whole server, since Codex
    # stops at one with no transport, and does not read the file that has it if the project is not trusted.
    if servers := [
        f'{msgspec.json.encode(name).decode()}={{enabled=false,{transport}="off"}}'
        for name, transport in _mcp_servers(env, cwd).items()
    ]:
        settings.append(f"mcp_servers={{{','.join(servers)}}}")
    return [
        "--json",
        *(word for feature in _FEATURES_OFF for word in ("--disable", feature)),
        *(word for setting in settings for word in ("-c", setting)),
    ]


def _mcp_servers(env: Environment, cwd: Path) -> dict[str, str]:
    """Each server with the key of its transport. `codex mcp list` is of no use: it may call the remote ones."""
    real = cwd.resolve()
    servers: dict[str, str] = {}
    for folder in (codex_home(env), _SYSTEM_FOLDER, *(project / ".codex" for project in (real, *real.parents))):
        path = folder / "config.toml"
        try:
            config = msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=_Config)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except (OSError, ValueError, msgspec.DecodeError) as error:
            message = f"Cannot read {path}, so its MCP servers cannot be turned off: {reason(error)}. Repair it first."
            raise SessionImportError("cannot_ask", message) from error
        for name, server in config.mcp_servers.items():
            for transport in server.keys() & {"command", "url"}:
                servers.setdefault(name, transport)
    return servers
