"""The `session-import` command."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"]:  # before typer loads, which takes several times as long as the hook
        from session_import.hooks import run_hook

        run_hook(sys.argv[2:])
    else:
        from session_import.cli.main import run

        run()


if __name__ == "__main__":
    main()
