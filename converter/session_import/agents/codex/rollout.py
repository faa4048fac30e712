"""The lines of a new thread, in the paginated dialect, the only one that Codex can rewind.

Each thing is written twice: as a `response_item` for the model, and as an `event_msg` for the screen.
"""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from session_import.agents.codex.own_tools import raw_input, screen_item
from session_import.agents.kit.writing import Draft, iso, uuid_series
from session_import.model import Entry, Image, ToolCall, ToolResult

Record = dict[str, Any]

#: The version whose format this is.
_FORMAT_VERSION = "0.177.3"


class Rollout:
    def __init__(self, draft: Draft, thread_id: str, provider: str) -> None:
        self._draft, self._thread_id, self._provider = draft, thread_id, provider
        self._source_agent = re.split("[@:]", draft.provenance.source)[0]
        self._ids = uuid_series()
        self._turn_id: str | None = None
        self._calls: list[ToolCall] = []
        self._time = draft.start

    def lines(self) -> Iterator[Record]:
        for ordinal, record in enumerate(self._records()):
            yield {"timestamp": iso(self._time), "ordinal": ordinal, **record}

    def _records(self) -> Iterator[Record]:
        yield self._header()
        has_prompt = any(entry.role == "user" for entry in self._draft.entries)
        for entry, time in self._draft.timed_entries():
            if entry.role == "tool":  # keeps its calls' time, since a script is dated by its output when read
                yield from self._results(entry)
                continue
            self._time = time
            if entry.role == "harness" and has_prompt:  # without a prompt on the screen, no thread is listed
                yield _message("user", _input_parts(entry.text, []))
                continue
            if entry.opens_turn or self._turn_id is None:
                yield from self._end_turn()
                self._turn_id = next(self._ids)
                yield _event("task_started", turn_id=self._turn_id)
            yield from self._reply(entry) if entry.role == "assistant" else self._prompt(entry)
        yield from self._end_turn()

    def _header(self) -> Record:
        draft = self._draft
        header = {
            "id": self._thread_id,
            "timestamp": iso(draft.start),
            "cwd": str(draft.cwd),
            "originator": "session-import",
            "cli_version": _FORMAT_VERSION,
            "source": "cli",  # the picker hides other sources
            "model_provider": self._provider,
            "history_mode": "paginated",
            "session_import": {**msgspec.structs.asdict(draft.provenance), "title": draft.title},
        }
        return {"type": "session_meta", "payload": header}

    def _end_turn(self) -> Iterator[Record]:
        if self._turn_id:
            yield _event("task_complete", turn_id=self._turn_id)

    def _prompt(self, entry: Entry) -> Iterator[Record]:
        text, images = entry.text, [block for block in entry.blocks if isinstance(block, Image)]
        yield _message("user", _input_parts(text, images))
        content = [{"type": "image", "image_url": _url(image)} for image in images]
        content += [{"type": "text", "text": text}] if text else []
        yield self._shown({"type": "UserMessage", "id": next(self._ids), "content": content})

    def _reply(self, entry: Entry) -> Iterator[Record]:
        if text := entry.text:
            content = [{"type": "Text", "text": text}]
            yield self._shown({"type": "AgentMessage", "id": next(self._ids), "content": content})
            yield _message("assistant", [{"type": "output_text", "text": text}])
        self._calls = [block for block in entry.blocks if isinstance(block, ToolCall)]
        for call in self._calls:
            if (raw := raw_input(call)) is not None:
                yield _item("custom_tool_call", name=call.name, input=raw, call_id=call.id)
            else:
                arguments = msgspec.json.encode(call.input).decode()
                yield _item("function_call", name=call.name, arguments=arguments, call_id=call.id)

    def _results(self, entry: Entry) -> Iterator[Record]:
        results = [block for block in entry.blocks if isinstance(block, ToolResult)]
        for call, result in zip(self._calls, results, strict=True):
            yield self._shown(screen_item(call, result, self._draft.cwd, self._source_agent))
            framed = result.exit_code is not None
            text = f"Process exited with code {result.exit_code}\nOutput:\n{result.text}" if framed else result.text
            kind = "function_call_output" if raw_input(call) is None else "custom_tool_call_output"
            output = _item(
                kind, call_id=call.id, output=_input_parts(text, list(result.images)) if result.images else text
            )
            yield {**output, "session_import": {"is_error": result.is_error, "exit_code": result.exit_code}}

    def _shown(self, item: Record) -> Record:
        return _event("item_completed", thread_id=self._thread_id, turn_id=self._turn_id, item=item)


def _event(kind: str, **fields: object) -> Record:
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


def _item(kind: str, **fields: object) -> Record:
    return {"type": "response_item", "payload": {"type": kind, **fields}}


def _message(role: str, content: list[Record]) -> Record:
    return _item("message", role=role, content=content)


def _input_parts(text: str, images: list[Image]) -> list[Record]:
    words = [{"type": "input_text", "text": text}] if text else []
    return [*words, *({"type": "input_image", "image_url": _url(image)} for image in images)]


def _url(image: Image) -> str:
    return f"data:{image.media_type};base64,{image.data}"
