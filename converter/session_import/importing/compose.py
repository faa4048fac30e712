"""From a window on the source to the conversation that the target gets. Touches no file."""

import math
from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from session_import.importing.options import Options
from session_import.importing.window import Window
from session_import.losses import LossKind, Tally
from session_import.model import Entry, Text, ToolCall, ToolResult
from session_import.transforms.budget import BYTES_PER_TOKEN, Size, fit, size_of
from session_import.transforms.modes import CUT_NOTICE_END, cut_middle, keep_for_mode, shorten_tools
from session_import.transforms.note import write_note
from session_import.transforms.redact import PLACEHOLDER_START, redact_entry, redact_text
from session_import.transforms.repair import repair
from session_import.transforms.rules import Rules
from session_import.transforms.tool_text import describe_call

_READING_LOSSES = (LossKind.DAMAGED_LINE, LossKind.MISSING_FILE, LossKind.BROKEN_LINK)
#: The first prompt and the summary may each take this share of the budget when they stand in for turns that were cut.
_LEAD_SHARE = 0.2


class Composition(Struct, frozen=True):
    entries: list[Entry]
    turns_kept: int
    tally: Tally


def compose(window: Window, source_label: str, rules: Rules, options: Options) -> Composition:
    tally: Tally = Counter({LossKind.ABANDONED_MESSAGE: window.abandoned})
    for problem in window.problems:
        if problem.code in _READING_LOSSES:
            tally[LossKind(problem.code)] += problem.count

    def prepared(entries: list[Entry], tally: Tally) -> list[Entry]:
        entries = keep_for_mode(entries, options.mode, tally)
        # Before anything is cut, since half a secret is no longer recognised.
        entries = list(map(redact_entry, entries)) if options.redact else entries
        return shorten_tools(entries, tally) if options.mode == "strict" else entries

    def lead(turns_cut: int, redacted: bool) -> list[Entry]:
        summary = window.summary if turns_cut or window.starts_compacted else None
        summary = summary and _within_share(redact_text(summary) if options.redact else summary, options)
        first = prepared([window.first_prompt], Counter()) if turns_cut and window.first_prompt else []
        first = [_prompt_within_share(entry, options) for entry in first]
        redacted = redacted or PLACEHOLDER_START in (summary or "") or _placeholders(first) > 0
        source = f"{source_label} ({window.info.ref})"
        note = write_note(
            source=source,
            cwd=window.info.cwd,
            mode=options.mode,
            turns_cut=turns_cut,
            summary=summary,
            redacted=redacted,
        )
        return [*first, Entry("note", None, "harness", (Text(note),))]

    tallies: list[Tally] = [Counter() for _ in window.turns]
    turns = [prepared(turn, own_tally) for turn, own_tally in zip(window.turns, tallies, strict=True)]
    if options.max_tokens:
        # The lead grows once turns are cut, and then they have to make room for it too.
        for turns_cut in (window.turns_before, window.turns_before + len(turns)):
            room, cuts = Size(options.max_tokens, rules.max_items), Counter[LossKind]()
            room.remove(lead(turns_cut, redacted=True))
            fitted = fit(turns, room, cuts)
            if turns_cut or len(fitted) == len(turns):
                break
        turns = fitted
        tally.update(cuts)
    for own_tally in tallies[-len(turns) :]:
        tally.update(own_tally)
    turns_cut = tally[LossKind.TURN_CUT] = window.turns_before + len(window.turns) - len(turns)

    body = [entry for turn in turns for entry in turn]
    placeholders = _placeholders(body) if options.redact else 0
    opening = lead(turns_cut, redacted=placeholders > 0)
    if options.redact:
        tally[LossKind.SECRET_REDACTED] = placeholders + _placeholders(opening)
    if window.summary and (turns_cut or window.starts_compacted):
        tally[LossKind.SUMMARY_DROPPED] -= 1
    tally[LossKind.LEAD_CUT] = sum(CUT_NOTICE_END in entry.text for entry in opening)
    return Composition(repair([*opening, *body], rules, tally, native=options.mode == "native"), len(turns), tally)


def _within_share(text: str, options: Options) -> str:
    if not options.max_tokens:
        return text
    bytes_per_char = len(text.encode()) / max(1, len(text))
    return cut_middle(text, max(200, math.floor(options.max_tokens * _LEAD_SHARE * BYTES_PER_TOKEN / bytes_per_char)))


def _prompt_within_share(prompt: Entry, options: Options) -> Entry:
    if not options.max_tokens or size_of([prompt]).tokens <= options.max_tokens * _LEAD_SHARE:
        return prompt
    images = sum(not isinstance(block, Text) for block in prompt.blocks)
    return replace(prompt, blocks=(Text(_within_share(prompt.text + "\n[image left out]" * images, options)),))


def _placeholders(entries: list[Entry]) -> int:
    texts = (
        describe_call(block) if isinstance(block, ToolCall) else block.text
        for entry in entries
        for block in entry.blocks
        if isinstance(block, Text | ToolCall | ToolResult)
    )
    # The note's own mention of the placeholder is none.
    return sum(text.count(PLACEHOLDER_START) - text.count(PLACEHOLDER_START + "…") for text in texts)
