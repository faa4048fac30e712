"""Help that is free of Python's type names."""

from types import SimpleNamespace
from typing import Any

from typer.core import TyperCommand


class PlainHelp(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        """typer would add `<str>` or `[x>=1]` to a value that has a name. Nothing is parsed after the help."""
        parameters: list[Any] = list(self.params)
        for parameter in parameters:
            if parameter.metavar:
                parameter.type = SimpleNamespace(get_metavar=lambda *args, **keywords: "")
        super().format_help(ctx, formatter)
