"""Where OpenCode keeps things. It follows the XDG layout on every system."""

from pathlib import Path

from session_import.environment import Environment


def data_folder(env: Environment) -> Path:
    return env.xdg_data() / "opencode"


def config_folder(env: Environment) -> Path:
    return env.folder("XDG_CONFIG_HOME", ".config") / "opencode"


def state_folder(env: Environment) -> Path:
    return env.folder("XDG_STATE_HOME", ".local/state") / "opencode"


def database_path(env: Environment) -> Path:
    return data_folder(env) / (env.variables.get("OPENCODE_DB") or "opencode.db")


def is_session_file(path: Path) -> bool:
    """Before the database, a session was `storage/session/<project>/<id>.json`, with its messages in other files."""
    storage = path.absolute().parent.parent.parent
    return path.suffix == ".json" and path.absolute().parent.parent.name == "session" and (storage / "message").is_dir()
