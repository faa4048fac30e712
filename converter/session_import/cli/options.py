"""Flags that several commands share, so that each means the same everywhere."""

from typing import Annotated

import typer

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
