"""Reading one topic. Every task event is a whole snapshot, so the last of a task has its outcome."""

from collections.abc import Iterator
from typing import Any

import msgspec

from session_import.agents.kit.blocks import typed, user_role
from session_import.agents.kit.chain import Chain
from session_import.agents.kit.reading import Reading, moment
from session_import.agents.morph.journal import Event, Task, events_in, segments_with
from session_import.model import Block, Entry, Injected, Origin, Reasoning, Text, Unknown

_ANY = msgspec.json.Decoder()


def read_entries(reading: Reading) -> Iterator[Entry]:
    chain = Chain()
    for events in _by_task(reading).values():
        # An event that comes after the task's outcome, and does not repeat it, must not hide it.
        last, origin = next((item for item in reversed(events) if _has_outcome(item[0])), events[-1])
        if not _is_known(last) or last.task is None:
            yield chain.add("harness", (Unknown(last.type),), origin, moment(last.time))
            continue
        prompts = [(event.task.task, place) for event, place in events if event.task and event.task.task]
        if prompts and (blocks := typed(prompts[-1][0])):
            yield chain.add(user_role(blocks), blocks, prompts[-1][1], moment(events[0][0].time))
        if reply := tuple(_reply(reading.record(_ANY, last.task.result, "a task's result"))):
            yield chain.add("assistant", reply, origin, moment(last.time), model=last.task.model or None)
        if last.task.error:
            yield chain.add("harness", (Injected("error", last.task.error),), origin, moment(last.time))


def _by_task(reading: Reading) -> dict[object, list[tuple[Event, Origin]]]:
    """The topic's events, in the order in which its tasks began. One that is not understood stands alone."""
    found: dict[object, list[tuple[Event, Origin]]] = {}
    for segment in segments_with(reading.source.path):
        for event, origin in events_in(segment, reading.add):
            if event.topic_id != reading.source.id:
                continue
            reading.digest(msgspec.json.encode(event))
            if segment == reading.source.path:
                origin = Origin(origin.start, origin.end)
            key: object = origin
            if _is_known(event):
                if event.topic and event.topic.id in (None, reading.source.id):
                    reading.title = event.topic.title or reading.title
                reading.archived |= event.type == "topic_deleted"
                if event.type.startswith("topic_"):
                    continue
                key = (event.task or Task()).id or (event.trace and event.trace.task_id) or origin
            elif event.domain == "task" and event.schema_version != 1:
                reading.report("unknown_format", f"skipped an event of schema {event.schema_version}", segment)
            found.setdefault(key, []).append((event, origin))
    return found


def _is_known(event: Event) -> bool:
    return event.domain == "task" and event.schema_version == 1 and event.type.startswith(("task_", "topic_"))


def _has_outcome(event: Event) -> bool:
    return event.task is not None and (bool(event.task.error) or bytes(event.task.result) not in (b"", b"null"))


def _reply(result: Any) -> Iterator[Block]:
    match result:
        case {"final": {"reasoning": str(thought)}} if thought:
            yield Reasoning(thought)
    match result:
        case {"final": {"output": output}} if output is not None:
            pass
        case {"output": output} | (str() | None as output):
            pass
        case _:
            yield Unknown("result")
            return
    text = output if isinstance(output, str | None) else msgspec.json.format(msgspec.json.encode(output)).decode()
    if text and not text.isspace():
        yield Text(text)
