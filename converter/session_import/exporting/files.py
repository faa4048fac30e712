"""Writing exports, and reading the JSON ones back."""

import codecs
import os
import re
from pathlib import Path

import msgspec

from session_import.config import Format
from session_import.errors import SessionImportError, reason
from session_import.model import Session
from session_import.stores.decoding import UNDECODABLE, decode
from session_import.stores.files import write_atomically

_FORMAT = re.compile(rb'"format"\s*:\s*"session-import/')
_PROBE_BYTES = 1 << 16


def render(session: Session, format: Format) -> str:
    if format == "json":
        return msgspec.json.format(msgspec.json.encode(session).decode(), indent=1) + "\n"
    from session_import.exporting.html import to_html
    from session_import.exporting.markdown import to_markdown

    return {"md": to_markdown, "html": to_html}[format](session)


def save(content: bytes, path: Path, session: Session) -> None:
    """Write an export, but never over the session that it came from."""
    if path.exists() and os.path.exists(session.info.path) and path.samefile(session.info.path):
        raise SessionImportError("bad_argument", f"{path} is the session itself. Give --output another file.")
    try:
        if path.exists() and not path.is_file():  # such as /dev/stdout
            path.write_bytes(content)
        else:
            write_atomically(path.resolve(), [content], replace=True)
    except OSError as error:
        raise SessionImportError("write_failed", f"Cannot write {path}: {reason(error)}.") from error


def is_export(path: Path) -> bool:
    """The format is named first as we write it, and may be anywhere once another tool has sorted the keys."""
    try:
        with path.open("rb") as file:
            start = file.read(_PROBE_BYTES)
            if path.suffix.lower() == ".json" and start.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{"):
                start += file.read()
    except OSError:
        return False
    return bool(_FORMAT.search(start))


def read_export(path: Path) -> Session:
    try:
        session = decode(msgspec.json.Decoder(Session), path.read_bytes())
        if session.leaf is not None and all(entry.id != session.leaf for entry in session.entries):
            raise msgspec.ValidationError("its leaf names no entry")
    except (OSError, *UNDECODABLE) as error:
        message = f"Cannot use the export {path}: {reason(error)}. For details: session-import validate {path}"
        raise SessionImportError("invalid_export", message) from error
    return session
