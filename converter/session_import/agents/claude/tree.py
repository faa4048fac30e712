"""Turning Claude Code's links into parent links that can simply be followed.

A tool result's parent is its own call, so parallel calls fork the stored tree although nothing was rewound. Here the
records of one step (a prompt, or a reply with its results) form a line, and a link to any of them leads to its end.
"""


class _Step:
    __slots__ = ("last", "next", "position", "reply_id")

    def __init__(self, last: str, position: int, reply_id: str | None) -> None:
        self.last = last
        self.position = position
        self.reply_id = reply_id
        self.next: _Step | None = None

    def newest_descendant(self) -> "_Step":
        step = self
        while step.next:
            step = step.next
        return step


class Tree:
    def __init__(self) -> None:
        self._steps: dict[str, _Step] = {}
        self.newest: str | None = None
        self.uuids = self._steps.keys()

    def __contains__(self, uuid: str) -> bool:
        return uuid in self._steps

    def start_step(self, uuid: str, parent: str | None, reply_id: str | None = None) -> str | None:
        """Add a prompt or a piece of a reply, and return its parent. Pieces with one `reply_id` are one step."""
        before = self._steps[parent] if parent else None
        if before and reply_id:
            for step in (before, before.next):
                if step and step.reply_id == reply_id:
                    return self._append(uuid, step.newest_descendant())
        step = self._steps[uuid] = _Step(uuid, len(self._steps), reply_id)
        self.newest = uuid
        if before is None:
            return None
        before.next = step
        return before.last

    def add_result(self, uuid: str, parent: str | None) -> str | None:
        """A result that comes late is no rewind: it follows whatever has followed its call."""
        return self._append(uuid, self._steps[parent].newest_descendant()) if parent else self.start_step(uuid, None)

    def add_other(self, uuid: str, parent: str | None) -> str | None:
        step = self._steps[parent] if parent else None
        return self._append(uuid, step) if step and not step.next else self.start_step(uuid, parent)

    def latest_of(self, uuids: list[str | None]) -> str | None:
        known = [uuid for uuid in uuids if uuid and uuid in self._steps]
        return max(known, key=lambda uuid: self._steps[uuid].position, default=None)

    def newest_descendant(self, uuid: str) -> str:
        return self._steps[uuid].newest_descendant().last

    def _append(self, uuid: str, step: _Step) -> str:
        parent, step.last = step.last, uuid
        self._steps[uuid] = step
        self.newest = uuid
        return parent
