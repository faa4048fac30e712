"""The command's table of subcommands."""

from typing import Annotated

import typer

from session_import.cli import (
    accounts,
    asking,
    bridging,
    finding,
    importing,
    installing,
    reading,
    recording,
    reviewing,
    rewinding,
    upkeep,
    usage,
    webhooks,
)
from session_import.cli.options import Roots
from session_import.errors import SessionImportError
from session_import.version import VERSION

# Words such as -draft are part of a query, and no options.
_TAKES_WORDS = {"ignore_unknown_options": True}

app = typer.Typer(name="session-import", rich_markup_mode="markdown", pretty_exceptions_enable=False)
app.command("import", rich_help_panel="Continue a session", context_settings=_TAKES_WORDS)(importing.import_session)
app.command("open", rich_help_panel="Continue a session")(importing.open_session)
app.command("find", rich_help_panel="Find and read", context_settings=_TAKES_WORDS)(finding.find)
app.command("show", rich_help_panel="Find and read")(reading.show)
app.command("export", rich_help_panel="Find and read")(reading.export)
for command in (bridging.context, bridging.handoff, bridging.updates, bridging.pick, bridging.pending):
    app.command(rich_help_panel="Bring a session into a chat")(command)
app.command("ask", rich_help_panel="Bring a session into a chat", context_settings=_TAKES_WORDS)(asking.ask)
app.command("install", rich_help_panel="Upkeep")(installing.install)
app.command("uninstall", rich_help_panel="Upkeep")(installing.uninstall)
app.command("mcp", rich_help_panel="Upkeep")(bridging.mcp)
app.add_typer(recording.record, name="record", rich_help_panel="Flight recorder")
app.command("rewind", rich_help_panel="Flight recorder")(rewinding.rewind)
app.command("explain", rich_help_panel="Flight recorder")(accounts.explain)
app.command("review", rich_help_panel="Flight recorder")(reviewing.review)
app.add_typer(webhooks.webhooks, name="webhooks", rich_help_panel="Flight recorder")
app.command("usage", rich_help_panel="Flight recorder")(usage.usage)
app.command("prices", rich_help_panel="Flight recorder")(usage.prices)
app.command("validate", rich_help_panel="Upkeep")(upkeep.validate)
app.command("index", rich_help_panel="Upkeep")(upkeep.index)
app.command("doctor", rich_help_panel="Upkeep")(upkeep.doctor)


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context,
    roots: Roots = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Find a conversation in any coding agent's history and continue it in another.

    With no command, pick a session from a list.
    """
    if version:
        print(f"session-import {VERSION}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        importing.pick_and_import(roots)
    elif roots:
        raise typer.BadParameter("put it after the command's name", param_hint="--root")


def run_app() -> int | None:
    try:
        status: int | None = app(prog_name="session-import", standalone_mode=False)
    except typer.Abort:
        raise KeyboardInterrupt from None
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "session-import")
        raise SessionImportError(
            "bad_argument", f"{error.format_message().rstrip('.')}. See: {command} --help"
        ) from error
    return status
