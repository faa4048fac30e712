"""Queries: words that match as prefixes, `"a phrase"` and `-excluded`. All else is plain text."""

import re
from collections.abc import Iterator

from msgspec import Struct

from session_import.search.text import folded, for_tokenizer, is_spaced_letter, normalised

_TERM = re.compile(r'(?P<minus>-(?=[\w"“]))?(?:["“](?P<phrase>[^"”]+)["”]|(?P<word>\S+))')
_TOKEN = re.compile(r"[^\W_]+")


class Term(Struct, frozen=True):
    text: str
    is_prefix: bool

    @property
    def tokens(self) -> list[str]:
        """None for a term such as `=>`, which the index cannot find and which is looked for in the text itself."""
        return _TOKEN.findall(for_tokenizer(folded(self.text)))

    @property
    def signs(self) -> str:
        """The end of `C++` or `F#`. The index drops it, but it is what tells the word from others."""
        return self.text[len(self.text.rstrip("+#")) :] if self.text.rstrip("+#")[-1:].isalnum() else ""

    @property
    def fts(self) -> str:
        phrase = for_tokenizer(self.text).replace('"', '""').replace("\0", " ")
        return f'"{phrase}"*' if self.is_prefix and not self.signs else f'"{phrase}"'

    def spans(self, folded_text: str) -> Iterator[tuple[int, int]]:
        """Where the term stands in text that has been folded."""
        tokens = self.tokens
        pattern = r"[\W_]*".join(map(re.escape, tokens)) + re.escape(self.signs) or re.escape(folded(self.text))
        at_word_start = bool(tokens) and is_spaced_letter(tokens[0][0])
        at_word_end = not (self.is_prefix or self.signs) and bool(tokens) and is_spaced_letter(tokens[-1][-1])
        # The edges are tested apart: a pattern that starts with a plain word is searched many times faster.
        for match in re.finditer(pattern, folded_text):
            start, end = match.span()
            if at_word_start and start and is_spaced_letter(folded_text[start - 1]):
                continue
            if not (at_word_end and is_spaced_letter(folded_text[end : end + 1])):
                yield start, end

    def is_in(self, folded_text: str) -> bool:
        return next(self.spans(folded_text), None) is not None


class Query(Struct, frozen=True):
    wanted: tuple[Term, ...]
    excluded: tuple[Term, ...]


def parse_query(text: str) -> Query:
    wanted: dict[Term, None] = {}
    excluded: dict[Term, None] = {}
    for match in _TERM.finditer(normalised(text.encode(errors="replace").decode())):
        term = Term(match["phrase"] or match["word"], is_prefix=not match["phrase"])
        (excluded if match["minus"] else wanted)[term] = None
    return Query(tuple(wanted), tuple(excluded))
