"""The lines of a voyage, and the bare records of `--json` output."""

from typing import Any

import msgspec
from msgspec import Struct


class _Fields(Struct, rename="camel", gc=False):
    pass


class Body(_Fields):
    kind: str = ""
    input: str | None = None
    input_id: str | None = None
    images: list[Any] | None = None
    carries: list[str] | None = None
    events: list[Any] | None = None


class Record(_Fields):
    """A record, or the line around one, or the header."""

    kind: str
    session_id: str | None = None
    agent_path: tuple[str, ...] = ()
    seq: int | None = None
    received_at: float | str | None = None
    id: str | None = None
    request_id: str | None = None
    direction: str | None = None
    body: Body | None = None
    record: "Record | None" = None
    format: str | None = None
    cwd: str | None = None
    model: str | None = None


LINE = msgspec.json.Decoder(Record)
