"""The `session-import` command."""


def main() -> None:
    from session_import.cli.app import run

    run()


if __name__ == "__main__":
    main()
