"""Telling who wrote each line of a session.

Aider escapes nothing, so a reply's own heading or quote looks like its markers. What sets its own lines apart is that
they end in two spaces, unless an editor has since trimmed them.
"""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Literal, TypeAlias

from msgspec import Struct

Writer: TypeAlias = Literal["user", "aider", "model"]

_LINE_END = "  "
_USAGE = re.compile(r"> Tokens: [\d.,]+[kM]? sent")
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})([^`]*)$")
_PLAINLY_AIDER = re.compile(
    rf"{_USAGE.pattern}|> (?:\^C |Applied edit to |Commit [0-9a-f]{{7}}|litellm\.|.*\(Y\)es/\(N\)o)"
)


class Passage(Struct, frozen=True):
    """Neighbouring lines of one writer, without their markers, and their byte range in the session."""

    writer: Writer
    text: str
    start: int
    end: int


def passages_of(body: bytes) -> Iterator[Passage]:
    stored = body.splitlines(keepends=True)
    offsets = [0, *accumulate(map(len, stored))]
    page = _Page([line.rstrip(b"\r\n").decode(errors="replace") for line in stored])
    for writer, first, end in page.runs():
        lines = page.lines[first:end]
        if writer == "user":
            lines = [line.removesuffix(_LINE_END)[len("#### ") :] for line in lines]
        elif writer == "aider":
            lines = [line.removeprefix(">").removeprefix(" ").rstrip() for line in lines]
        yield Passage(writer, "\n".join(lines).strip("\n"), offsets[first], offsets[end])


class _Page:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        first_marked = [line for line in lines if line.startswith(("#### ", "> "))][:5]
        self._has_line_ends = any(line.endswith(_LINE_END) for line in first_marked)

    def runs(self) -> Iterator[tuple[Writer, int, int]]:
        position, was_prompted, was_interrupted = 0, False, False
        while position < len(self.lines):
            line = self.lines[position]
            if not line.strip():
                position += 1
                continue
            writer: Writer
            if self._is_prompt(line):
                writer, end = "user", self._end_of_prompt(position)
                was_prompted, was_interrupted = True, False
            elif not was_prompted or self._starts_output(position):
                writer, end = "aider", self._end_of_output(position)
                was_interrupted |= any(line.startswith("> ^C") for line in self.lines[position:end])
            else:
                writer, end = "model", self._end_of_reply(position, was_interrupted)
            yield writer, position, end
            position = end

    def _is_marked(self, line: str, marker: str) -> bool:
        return f"{line} ".startswith(marker) and (line.endswith(_LINE_END) or not self._has_line_ends)

    def _is_prompt(self, line: str) -> bool:
        return self._is_marked(line, "#### ")

    def _starts_output(self, position: int) -> bool:
        """A reply always has a blank line above it, and may open with a quote."""
        line = self.lines[position]
        return line.startswith(">") and (bool(self.lines[position - 1].strip()) or self._interrupts_reply(position))

    def _interrupts_reply(self, position: int) -> bool:
        """A whole reply runs up to its usage line, so a quote before that line is the model's."""
        if _PLAINLY_AIDER.match(self.lines[position]):
            return True
        if not self._is_marked(self.lines[position], "> "):
            return False
        for later in range(position + 1, len(self.lines)):
            line = self.lines[later]
            if self._is_prompt(line) or _PLAINLY_AIDER.match(line):
                return not (_USAGE.match(line) and not self.lines[later - 1].strip())
        return True

    def _end_of_prompt(self, position: int) -> int:
        while position < len(self.lines) and self._is_prompt(self.lines[position]):
            position += 1
        return position

    def _end_of_output(self, position: int) -> int:
        """In a message of several lines, only the first has the marker and only the last the two spaces."""
        for end in range(position + 1, len(self.lines)):
            line, before = self.lines[end], self.lines[end - 1]
            is_complete = before.endswith(_LINE_END) if self._has_line_ends else not line.strip()
            if self._is_prompt(line) or (is_complete and not line.startswith(">")):
                return end
        return len(self.lines)

    def _end_of_reply(self, position: int, was_interrupted: bool) -> int:
        """Markers count for nothing in a code block, unless the reply broke off and left it open."""
        end = position
        while end < len(self.lines):
            line = self.lines[end]
            is_after_gap = end > position and not self.lines[end - 1].strip()
            if (is_after_gap or self._has_line_ends) and end > position and self._is_prompt(line):
                break
            if end > position and (_PLAINLY_AIDER.match(line) or (is_after_gap and self._interrupts_reply(end))):
                break
            fence = None if was_interrupted else _FENCE.match(line)
            end = (self._closing_line(end, fence[1]) if fence else end) + 1
        return end

    def _closing_line(self, opening: int, fence: str) -> int:
        """The opening line itself, where the block is never closed."""
        for position in range(opening + 1, len(self.lines)):
            line = self.lines[position]
            if _USAGE.match(line) or line.startswith("> ^C"):
                break
            if (found := _FENCE.match(line)) and found[1].startswith(fence):
                return opening if found[2].strip() else position
        return opening
