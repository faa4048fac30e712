"""A made-up agent that keeps one file for each chat in `~/.notebook`, with a line for each message."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec

from session_import import Entry, Problem, Text
from session_import.plugin import Agent, Chain, Environment, File, Reading, Source, find_files, moment


class Line(msgspec.Struct):
    who: Literal["me", "bot"]
    says: str
    at: str | None = None
    folder: str | None = None


class Notebook(Agent):
    name = "notebook"
    label = "Notebook"

    def stores(self, env: Environment) -> list[Path]:
        return [env.folder("NOTEBOOK_HOME", ".notebook")]

    def discover(self, store: Path) -> Iterator[Source | Problem]:
        for found in find_files(store, (".jsonl",)):
            yield (
                Source(self.name, Path(found.name).stem, found.path, found.stamp) if isinstance(found, File) else found
            )

    def read(self, reading: Reading) -> Iterator[Entry]:
        chain = Chain()
        # `records` skips and reports damaged lines, and gives each record's place in the file.
        for line, origin in reading.records(msgspec.json.Decoder(Line)):
            reading.cwd = reading.cwd or line.folder
            yield chain.add("user" if line.who == "me" else "assistant", (Text(line.says),), origin, moment(line.at))
