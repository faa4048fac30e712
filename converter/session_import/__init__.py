"""Find a conversation in any coding agent's history and continue it in another. Start with `History`."""

TYPE_CHECKING = False  # importing `typing` for it would slow every hook down
if TYPE_CHECKING:
    from session_import.api import *  # noqa: F403


def __getattr__(name: str) -> object:
    """The names in `api` load on first use, so that the command starts with only what it needs."""
    if name == "__all__" or name == "__version__" or not name.startswith("_"):
        from importlib import import_module
        from importlib.util import find_spec

        if name.startswith("_") or not find_spec(f"{__name__}.{name}"):
            return getattr(import_module(f"{__name__}.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
