"""The contract that every agent keeps, ours and yours. Call `check_agent` from a test."""

import hashlib
import tempfile
from pathlib import Path

import msgspec

from session_import.agents.kit.agent import Agent, Source
from session_import.history import History
from session_import.model import Session


def check_agent(agent: Agent, store: Path) -> list[Session]:
    """Read, search and import all sessions in a sample store. Raises AssertionError, or returns the sessions."""
    before = _fingerprint(store)
    with tempfile.TemporaryDirectory() as home:
        others = [known for known in History(home).agents.values() if known.name != agent.name]
        history = History(home, cwd=home, roots={agent.name: [store.absolute()]}, agents=[agent, *others])
        _require(all(path.is_absolute() for path in agent.stores(history.env)), "its default stores are absolute paths")
        found = list(history.scan([agent.name]))
        sources = [source for source in found if isinstance(source, Source)]
        _require(bool(sources), f"it finds a session in {store} (it found {found})")
        _require(found == list(history.scan([agent.name])), "a second scan finds the same")
        sessions = [_check_session(history, source) for source in sources]
        listed = {hit.id for hit in history.find(limit=None, subagents=True).sessions}
        _require(listed == {session.info.id for session in sessions if session.info.turns}, "its sessions are listed")
    _require(_fingerprint(store) == before, "the store is left as it was")
    return sessions


def _check_session(history: History, source: Source) -> Session:
    session = history.read(source, redact=False)
    where = f"in {source.ref}"
    _require(msgspec.json.decode(msgspec.json.encode(session), type=Session) == session, f"{where}, all fits the model")
    _require(session == history.read(source, redact=False), f"{where}, a second reading gives the same")
    seen: set[str | None] = {None}
    for entry in session.entries:
        _require(entry.id not in seen, f"{where}, the id {entry.id} is used once")
        _require(entry.origin is not None and bool(history.raw(source, entry)), f"{where}, {entry.id} has its record")
        _require(not entry.text or entry.role in ("user", "assistant"), f"{where}, only people and models say things")
        seen.add(entry.id)
    _require(session.leaf in seen, f"{where}, the leaf is an entry")
    light = history.show(source, redact=False).messages
    _require(light == history.show(session, redact=False).messages, f"{where}, a light reading says the same")
    if session.info.turns:
        _require(history.import_session(source, mode="native").turns.kept > 0, f"{source.ref} can be imported")
    return session


def _fingerprint(store: Path) -> dict[Path, str]:
    files = [store] if store.is_file() else [path for path in store.rglob("*") if path.is_file()]
    return {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def _require(condition: bool, promise: str) -> None:
    if not condition:
        raise AssertionError(f"An agent must see to it that {promise}.")
