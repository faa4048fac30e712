"""Write `schemas/` from the structs. A test fails while the files differ from what this would write."""

import json
from pathlib import Path

import msgspec

from session_import import Changes, Checkup, FindResult, ImportResult, IndexReport, Launch, Page, Session, Validation
from session_import.cli.output import FailureReport
from session_import.cli.reading import Exported
from session_import.ledger import Pointer

FOLDER = Path(__file__).resolve().parent.parent / "schemas"
SHAPES: dict[str, type] = {
    "session": Session,
    "pointer": Pointer,
    "find": FindResult,
    "import": ImportResult,
    "open": Launch,
    "show": Page,
    "export": Exported,
    "validate": Validation,
    "index": IndexReport,
    "doctor": Checkup,
    "install": Changes,
    "failure": FailureReport,
}


def schema_files() -> dict[str, str]:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{name}.schema.json": json.dumps(dialect | msgspec.json.schema(shape), indent=2, ensure_ascii=False) + "\n"
        for name, shape in SHAPES.items()
    }


if __name__ == "__main__":
    for file_name, text in schema_files().items():
        (FOLDER / file_name).write_text(text, encoding="utf-8", newline="\n")
