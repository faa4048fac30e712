"""The one exception that the product raises on purpose."""

from collections.abc import Iterable


class SessionImportError(Exception):
    """A failure that the user can act on. `code` is stable; the message names the cause and the next step."""

    def __init__(self, code: str, message: str, candidates: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.candidates = tuple(candidates)


def reason(error: Exception) -> str:
    """The cause of a library's error, without its number or path."""
    return (error.strerror if isinstance(error, OSError) else None) or str(error) or type(error).__name__
