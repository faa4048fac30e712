"""Short pieces of a session's stored text, for lists and previews."""

import re
from collections.abc import Sequence
from itertools import islice

from session_import.search.query import Term
from session_import.search.text import CALL, SAID, TURN, folded

_BEFORE, _WIDTH = 40, 200
_PLACES_TRIED = 20
_PASSAGE_START = re.compile(f"[{TURN}{SAID}{CALL}]")


def snippet(text: str, terms: Sequence[Term]) -> tuple[str, int] | None:
    """The place where most of the terms stand together, and its turn."""
    lowered = folded(text)
    places = [
        [start for start, _ in islice(term.spans(lowered), _PLACES_TRIED if len(terms) > 1 else 1)] for term in terms
    ]

    def company(place: int) -> int:
        return sum(any(place <= other < place + _WIDTH - _BEFORE for other in others) for others in places)

    place = max(sorted(start for starts in places for start in starts), key=company, default=None)
    if place is None:
        return None
    start = max(0, place - _BEFORE)
    *earlier, before = _PASSAGE_START.split(text[start:place])
    after, *later = _PASSAGE_START.split(text[place : start + _WIDTH])
    if start and not earlier:
        before = "…" + re.sub(r"\A[!-~]*\s", "", before)
    if start + _WIDTH < len(text) and not later:
        after += "…"
    return " ".join((before + after).split()), text.count(TURN, 0, place)


def highlights(text: str, terms: Sequence[Term]) -> tuple[tuple[int, int], ...]:
    lowered = folded(text)
    return tuple(sorted(span for term in terms for span in term.spans(lowered)))


def last_exchange(text: str) -> list[str]:
    """The first and the last thing said in the last turn."""
    passages = [passage.partition(CALL)[0].strip() for passage in text.rpartition(TURN)[2].split(SAID)[1:]]
    return passages[:1] + passages[1:][-1:]
