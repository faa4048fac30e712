"""Writing exports, and reading the JSON ones back."""

import codecs
import os
import re
from collections.abc import Iterable
from pathlib import Path

import msgspec

from session_import.config import Format
from session_import.errors import SessionImportError, reason
from session_import.model import Session
from session_import.stores.decoding import UNDECODABLE, decode
from session_import.stores.files import remove_drafts, write_atomically
from session_import.transforms.nesting import prune_session

MAX_EXPORT_BYTES = 1 << 30

_FORMAT = re.compile(rb'"format"\s*:\s*"session-import/')
_PROBE_BYTES = 1 << 16


def render(session: Session, format: Format) -> str:
    if format == "json":
        return msgspec.json.format(msgspec.json.encode(prune_session(session)).decode(), indent=1) + "\n"
    from session_import.exporting.html import to_html
    from session_import.exporting.markdown import to_markdown

    return {"md": to_markdown, "html": to_html}[format](session)


def save(content: bytes, path: Path, sessions: Iterable[str]) -> None:
    """Write an export, but never over one of these sessions' files."""
    if path.is_file() and any(os.path.exists(session) and path.samefile(session) for session in sessions):
        raise SessionImportError("bad_argument", f"{path} is an agent's session. Give --output another file.")
    try:
        if path.exists() and not path.is_file():  # such as /dev/stdout
            path.write_bytes(content)
        else:
            remove_drafts(path.resolve())
            write_atomically(path.resolve(), [content], replace=True)
    except OSError as error:
        raise SessionImportError("write_failed", f"Cannot write {path}: {reason(error)}.") from error


def is_export(path: Path) -> bool:
    """The format is named first as we write it, and after the entries once another tool has sorted the keys."""
    try:
        with path.open("rb") as file:
            ends = file.read(_PROBE_BYTES)
            if path.suffix.lower() == ".json":
                file.seek(max(0, path.stat().st_size - _PROBE_BYTES))
                ends += file.read(_PROBE_BYTES)
    except OSError:
        return False
    return bool(_FORMAT.search(ends.replace(b"\0", b"")))  # so that one in UTF-16 is refused for that reason


def export_bytes(path: Path) -> bytes:
    if path.stat().st_size > MAX_EXPORT_BYTES:
        message = f"{path} is over {MAX_EXPORT_BYTES >> 30} GiB, the limit for an export. Use the transcript itself."
        raise SessionImportError("too_large", message)
    return path.read_bytes()


def read_export(path: Path) -> Session:
    try:
        data = export_bytes(path)
        if data.startswith(codecs.BOM_UTF16_LE):
            raise msgspec.DecodeError("it is UTF-16, as PowerShell's `>` writes. Export it again with --output")
        session = decode(msgspec.json.Decoder(Session), data)
        if session.leaf is not None and all(entry.id != session.leaf for entry in session.entries):
            raise msgspec.ValidationError("its leaf names no entry")
    except (OSError, *UNDECODABLE) as error:
        message = f"Cannot use the export {path}: {reason(error)}. For details: session-import validate {path}"
        raise SessionImportError("invalid_export", message) from error
    return prune_session(session)
