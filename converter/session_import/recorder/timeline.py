"""Matching the log's events to a session's live turns."""

from collections.abc import Sequence
from datetime import timedelta

from msgspec import Struct

from session_import.model import Entry, Session
from session_import.recorder.events import Event, prompt_hash
from session_import.transcript import live_turns

#: How far a prompt's event may lie from its entry: if the words are the same, and if the agent rewrote them.
_SAME_WORDS, _OTHER_WORDS = timedelta(minutes=10), timedelta(seconds=20)


class TurnRecord(Struct, frozen=True):
    """`start` is the event of the turn's prompt. For a turn that was interrupted, `end` is the next prompt's."""

    number: int
    entries: list[Entry]
    start: Event | None
    end: Event | None

    @property
    def prompt(self) -> Entry:
        return opening_of(self.entries)


def opening_of(turn: Sequence[Entry]) -> Entry:
    return next((entry for entry in turn if entry.opens_turn), turn[0])


def timeline(session: Session, events: Sequence[Event]) -> list[TurnRecord]:
    info = session.info
    # A fork repeats its parent's entries with their ids and times, and so shares their checkpoints.
    keys = {(entry.id, entry.time) for entry in session.entries if entry.time}
    ids = {info.id} | {event.session for event in events if (event.entry, event.entry_time) in keys}
    events = [event for event in events if event.agent == info.agent and event.session in ids]
    starts = _prompt_events(session, [event for event in events if event.occasion == "prompt"])
    ends = {(event.entry, event.entry_time): event for event in events if event.occasion == "turn_end"}
    steering = {starts[entry.id].id for entry in session.entries if entry.midturn and entry.id in starts}

    def next_idle_moment(start: Event) -> Event | None:
        later = (event for event in events if event.time > start.time and event.session == start.session)
        return next((e for e in later if e.occasion in ("prompt", "session_end") and e.id not in steering), None)

    records = []
    for number, turn in enumerate(live_turns(session), 1):
        prompt = opening_of(turn)
        start = starts.get(prompt.id)
        end = ends.get((prompt.id, prompt.time)) or (next_idle_moment(start) if start else None)
        records.append(TurnRecord(number, turn, start, end))
    return records


def _prompt_events(session: Session, events: list[Event]) -> dict[str, Event]:
    """By entry id, for prompts on every branch, so that one that was rewound does not lend its event to another."""
    prompts = [entry for entry in session.entries if entry.role == "user"]
    unused: dict[str | None, list[Event]] = {}
    for event in events:
        unused.setdefault(event.prompt_hash, []).append(event)
    matched: dict[str, Event] = {}

    def claim(entry: Entry, candidates: list[Event], reach: timedelta) -> None:
        if time := entry.time:
            candidates = sorted(
                (e for e in candidates if abs(e.time - time) <= reach), key=lambda e: abs(e.time - time)
            )
        if candidates:
            matched[entry.id] = candidates[0]
            unused[candidates[0].prompt_hash].remove(candidates[0])

    # Newest first: if recording began midway, it is the early prompts that have no event.
    for entry in reversed(prompts):
        claim(entry, unused.get(prompt_hash(entry.text), [])[::-1], _SAME_WORDS)
    for entry in reversed(prompts):
        if entry.id not in matched and entry.opens_turn and entry.time:
            claim(entry, [event for group in unused.values() for event in group], _OTHER_WORDS)
    return matched
