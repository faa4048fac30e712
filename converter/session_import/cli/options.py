"""Flags that several commands share, so that each means the same everywhere."""

import os
from collections import defaultdict
from typing import Annotated

import typer

from session_import.cli.output import ProgressBar
from session_import.history import History

RefArgument = Annotated[
    str, typer.Argument(metavar="REF", help="`agent:id`, a unique prefix, `latest`, `current` or a file's path.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Roots = Annotated[
    list[str] | None,
    typer.Option("--root", metavar="AGENT=PATH", help="Read this folder or file, not the default stores. Repeatable."),
]
FromAgent = Annotated[str | None, typer.Option("--from", metavar="AGENT", help="The agent that wrote the session.")]
NoRedact = Annotated[bool, typer.Option("--no-redact", help="Leave secrets as they are.")]

_MAX_WORKERS = 8


def history_for(roots: list[str] | None, *, quiet: bool = False) -> History:
    paths = defaultdict(list)
    for root in roots or ():
        agent, _, path = root.partition("=")
        if not path:
            raise typer.BadParameter(f"{root!r} is not AGENT=PATH", param_hint="--root")
        paths[agent].append(path)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return History(roots=paths, workers=min(cores, _MAX_WORKERS), progress=None if quiet else ProgressBar())


def query_of(words: list[str] | None) -> str:
    """The shell has removed the quotes, so one argument with spaces among several was a phrase."""
    words = words or []
    for word in words:
        if word.startswith("--") and word[2:3].isalpha() and " " not in word:
            raise typer.BadParameter(f"there is no option {word}. To search for it, write '\"{word}\"'")
    return " ".join(f'"{word}"' if len(words) > 1 and " " in word and '"' not in word else word for word in words)
