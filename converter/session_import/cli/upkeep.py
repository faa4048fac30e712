"""`validate`, `index` and `doctor`."""

from pathlib import Path
from typing import Annotated

import typer

from session_import.cli.options import AsJson, Roots, history_for
from session_import.cli.output import console, count, from_home, print_json, print_problems
from session_import.printable import plain


def validate(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A session exported as JSON.")], as_json: AsJson = False
) -> None:
    """Check an exported session against the JSON Schema.

    Example: `session-import validate session.json`
    """
    from session_import import validation

    result = validation.validate(file)
    if as_json:
        print_json(result)
    else:
        faults = (f"{fault.where}: {fault.message}" for fault in result.faults)
        print(plain("\n  ".join([f"{file} is {'a valid' if result.valid else 'no valid'} session export.", *faults])))
    raise typer.Exit(0 if result.valid else 1)


def index(
    force: Annotated[bool, typer.Option("--force", help="Build it anew.")] = False,
    roots: Roots = None,
    as_json: AsJson = False,
) -> None:
    """Bring the search index up to date. Every search does that too.

    Example: `session-import index --force`
    """
    report = history_for(roots).index(force=force)
    if as_json:
        print_json(report)
        return
    print(f"{count(report.sessions, 'session')}, of which {report.read:,} were new or changed.")
    print(f"The index has {report.bytes / 1e6:.1f} MB: {from_home(report.path)}")
    print_problems(report.problems)


def doctor(roots: Roots = None, as_json: AsJson = False) -> None:
    """Show which stores and agents were found.

    Example: `session-import doctor`
    """
    checkup = history_for(roots).doctor()
    if as_json:
        print_json(checkup)
        return
    say = console().print
    say(f"session-import {checkup.version}, Python {checkup.python}, SQLite {checkup.sqlite}")
    say("\nStores", style="bold")
    for store in checkup.stores:
        status = count(store.sessions, "session") if store.status == "ok" else store.status
        style = {"ok": "", "missing": "dim", "unreadable": "red"}[store.status]
        say(f"  {store.agent:12}{status:16}{from_home(store.path)}", style=style)
    say("\nTargets", style="bold")
    for target in checkup.targets:
        place = from_home(target.program) if target.program else "not installed"
        say(f"  {target.agent:12}{f'tried {target.verified_version}':16}{place}", style="" if target.program else "dim")
    say("\nFiles", style="bold")
    for name, path in checkup.files.items():
        say(f"  {name:12}{from_home(path)}")
    print_problems(checkup.problems)
