"""Which command continues a session, and in which folder."""

import os
from pathlib import Path

from msgspec.structs import replace

from session_import.catalog import Catalog
from session_import.errors import SessionImportError
from session_import.folders import is_same_folder
from session_import.ledger import Ledger
from session_import.model import Result, SessionInfo


class Launch(Result, frozen=True):
    """A command to run in `cwd`. It was tried on the agent's `verified_version`."""

    agent: str
    id: str
    cwd: str
    command: list[str]
    verified_version: str | None


def launch_of(catalog: Catalog, session: SessionInfo) -> Launch:
    agent = catalog.agent(session.agent)
    command = agent.resume_command(session, catalog.env)
    if session.id.startswith("-"):
        raise SessionImportError(
            "cannot_open", f"The id of {session.ref} would be taken for an option. Import it instead."
        )
    return Launch(agent.name, session.id, session.cwd or str(catalog.env.cwd), command, agent.verified_version)


def latest_import(catalog: Catalog, agent: str | None) -> SessionInfo:
    """This folder's latest import, else the one that the pointer file names."""
    ledger = Ledger(catalog.env)
    name = catalog.agent(agent).name if agent else None
    imports = [pointer for pointer in (*ledger.imports(), ledger.latest()) if pointer and name in (None, pointer.agent)]
    here = [pointer for pointer in imports if is_same_folder(pointer.cwd, os.path.realpath(catalog.env.cwd))]
    if not imports:
        what = f"Nothing has been imported to {name}" if name else "Nothing has been imported"
        raise SessionImportError("no_import", f"{what} yet. Start with: session-import import latest")
    pointer = (here or imports)[-1]
    # An agent may have moved or compressed its copy since.
    sources = Catalog(replace(catalog.env, cwd=Path(pointer.cwd)), [catalog.agent(pointer.agent)]).listing().sources
    paths = [source.path for source in sources if source.id == pointer.id and not source.kept]
    if not paths:
        message = f"The latest import, {pointer.ref}, is gone. Make it again: session-import import {pointer.source}"
        raise SessionImportError("not_found", message)
    return replace(pointer.session, path=pointer.path if pointer.path in paths else paths[0])
