"""Our tables in a `config.toml`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from session_import.agents.kit.integration import Status
from session_import.stores import toml
from session_import.stores.user_files import delete, read_text, refusing, write_text


class ConfigFile(Struct, frozen=True):
    path: Path
    within: Path | None = None

    def get(self, keys: Sequence[str]) -> dict[str, Any] | None:
        with refusing(self.path, "read"):
            return toml.get(read_text(self.path) or "", keys)

    def edit(self, change: Callable[[str], str]) -> None:
        """A file that is left with nothing in it is removed, unless it is a link."""
        before = read_text(self.path) or ""
        with refusing(self.path, "read"):
            after = change(before)
            toml.get(after, ())
        if after == before:
            return
        if after.strip() or self.path.is_symlink():
            write_text(self.path, after)
        else:
            delete(self.path, within=self.within)


class ConfigTable(Struct, frozen=True):
    """The fields that the user has added to it stay."""

    name: str
    file: ConfigFile
    keys: tuple[str, ...]
    fields: dict[str, Any]

    @property
    def place(self) -> str:
        return str(self.file.path)

    def status(self) -> Status:
        found = self.file.get(self.keys)
        return "missing" if found is None else "installed" if found == found | self.fields else "outdated"

    def install(self) -> None:
        self.file.edit(lambda text: toml.put(text, self.keys, self.fields))

    def uninstall(self) -> None:
        self.file.edit(lambda text: toml.remove(text, self.keys))
