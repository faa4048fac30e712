"""Answering a search: filter, match, rank, fold copies, and describe the hits."""

import time
from collections import defaultdict
from datetime import UTC, datetime
from functools import partial

import msgspec

from session_import.agents.kit.agent import Source
from session_import.catalog import Catalog, Listing
from session_import.folders import folder_name, is_within
from session_import.ledger import Ledger
from session_import.model import Problem, Result
from session_import.refs import short_refs
from session_import.search.filters import Filters, touched
from session_import.search.index import Index, Row
from session_import.search.query import Query, Term
from session_import.search.refresh import refresh
from session_import.search.snippets import highlights, last_exchange, snippet
from session_import.search.text import folded
from session_import.search.workers import Progress, for_each

_RECENT_DAYS = 14
_NO_FILTERS = Filters()


class Hit(Result, frozen=True):
    """`partial` marks a session that has only some of the words. `copies` are its imports that nobody continued."""

    ref: str
    short_ref: str
    agent: str
    id: str
    title: str | None
    cwd: str | None
    path: str
    updated: datetime | None
    turns: int
    subagent: bool
    archived: bool
    copies: tuple[str, ...]
    partial: bool = False
    snippet: str | None = None
    snippet_turn: int | None = None
    highlights: tuple[tuple[int, int], ...] = ()


class FindResult(Result, frozen=True):
    """`total` counts the hits before the limit, out of `indexed` sessions. `searched` names the stores looked for."""

    sessions: list[Hit]
    problems: list[Problem]
    total: int
    indexed: int
    searched: list[str]
    output_characters_read: int | None = None


class Finder:
    """Searches the sessions as they were when it was made."""

    def __init__(
        self, index: Index, catalog: Catalog, listing: Listing, workers: int, progress: Progress | None
    ) -> None:
        self._index, self._catalog, self._listing = index, catalog, listing
        self._workers, self._progress = workers, progress
        sessions, failures, self.read = refresh(index, catalog, listing, workers, progress)
        self._sessions = {row.row: (source, row) for source, row in sessions}
        self.indexed = len(sessions)
        self._row_of = {source.ref: row.row for source, row in sessions}
        self.problems = listing.problems + failures
        # A file with nothing said is not listed. Unless it is simply empty, the user is told why.
        self.problems += [problem for _, row in sessions if not row.turns for problem in _problems(row)]
        self._imports = Ledger(catalog.env).imports()

    def find(
        self,
        query: Query,
        filters: Filters = _NO_FILTERS,
        *,
        limit: int | None = None,
        deep: bool = False,
        snippets: bool = True,
    ) -> FindResult:
        problems = list(self.problems)
        rows = self._filtered(filters)
        scores = {term: self._relevance(term, rows) for term in (*query.wanted, *query.excluded)}
        in_output: dict[int, tuple[str, int]] = {}
        characters_read = self._search_output(rows, scores, in_output, problems) if deep and scores else None
        rows = [row for row in rows if not any(row.row in scores[term] for term in query.excluded)]
        rows, is_partial = _ranked(rows, [scores[term] for term in query.wanted])
        rows, copies = self._fold_copies(rows)

        shown = rows[:limit]
        short = short_refs(self._listing.sources, (self._sessions[row.row][0] for row in shown))
        hits = []
        for row in shown:
            source = self._sessions[row.row][0]
            hit = _hit(source, row, short[source.ref], tuple(copies.get(source.ref, ())), is_partial)
            hits.append(self.with_snippet(hit, query, in_output.get(row.row)) if snippets else hit)
            problems += _problems(row)
        searched = [str(store.path) for store in self._listing.stores]
        return FindResult(hits, problems, len(rows), self.indexed, searched, characters_read)

    def with_snippet(self, hit: Hit, query: Query, fallback: tuple[str, int] | None = None) -> Hit:
        place = (snippet(self._text(hit), query.wanted) or fallback) if query.wanted else None
        if place is None:
            return hit
        marks = highlights(place[0], query.wanted)
        return msgspec.structs.replace(hit, snippet=place[0], snippet_turn=place[1], highlights=marks)

    def last_exchange(self, hit: Hit) -> list[str]:
        return last_exchange(self._text(hit))

    def _text(self, hit: Hit) -> str:
        return self._index.text(self._row_of[hit.ref])

    def _filtered(self, filters: Filters) -> list[Row]:
        variables = self._catalog.env.variables
        calling = {name: variables.get(agent.session_variable or "") for name, agent in self._catalog.agents.items()}
        since = filters.since.timestamp() if filters.since else float("-inf")
        rows = [
            row
            for _, row in self._sessions.values()
            if row.turns and row.updated >= since and (filters.subagents or not row.subagent)
            if row.id != calling[row.agent] and (not filters.agents or row.agent in filters.agents)
        ]
        if filters.folders:
            cwds = {row.cwd for row in rows}
            inside = {cwd for cwd in cwds if cwd and any(is_within(cwd, folder) for folder in filters.folders)}
            rows = [row for row in rows if row.cwd in inside]
        if file := filters.file:
            named = self._relevance(Term(folder_name(file), is_prefix=False), rows)
            rows = [row for row in rows if row.row in named and touched(file, self._index.text(row.row), row.cwd)]
        return rows

    def _relevance(self, term: Term, rows: list[Row]) -> dict[int, float]:
        if term.tokens:
            return self._index.relevance(term.fts)
        return {row.row: 1.0 for row in rows if term.is_in(folded(f"{row.title or ''}\n{self._index.text(row.row)}"))}

    def _search_output(
        self,
        rows: list[Row],
        scores: dict[Term, dict[int, float]],
        snippets: dict[int, tuple[str, int]],
        problems: list[Problem],
    ) -> int:
        from session_import.search.deep import search_output

        row_of = {self._sessions[row.row][0]: row.row for row in rows}
        characters_read = done = 0
        for batch in for_each(partial(search_output, list(scores)), list(row_of), self._catalog.agents, self._workers):
            for source, match in batch:
                if isinstance(match, Problem):
                    problems.append(match)
                    continue
                characters_read += match.characters_read
                for term in match.terms:
                    scores[term].setdefault(row_of[source], 1e-9)  # below any match in what was said
                if match.snippet:
                    snippets[row_of[source]] = match.snippet
            done += len(batch)
            if self._progress:
                self._progress("Reading tool output", done, len(row_of))
        return characters_read

    def _fold_copies(self, rows: list[Row]) -> tuple[list[Row], dict[str, list[str]]]:
        """A copy that nobody has continued says nothing new, so it is not listed beside its source."""
        copies: defaultdict[str, list[str]] = defaultdict(list)
        if not self._imports:
            return rows, copies
        listed = {self._sessions[row.row][0].ref: row for row in rows}
        source_of: dict[str, str] = {}
        for pointer in self._imports:
            row = listed.get(pointer.ref)
            if row and pointer.source in listed and row.updated == pointer.last_move.timestamp():
                source_of[pointer.ref] = source_of.get(pointer.source, pointer.source)
        for copy, source in source_of.items():
            copies[source].append(copy)
        return [row for ref, row in listed.items() if ref not in source_of], copies


def _ranked(rows: list[Row], scores: list[dict[int, float]]) -> tuple[list[Row], bool]:
    """The sessions with all terms, else those with some, and whether it came to that."""
    if not scores:
        return sorted(rows, key=lambda row: row.updated, reverse=True), False
    now = time.time()

    def rank(row: Row) -> tuple[int, float]:
        matched = [score[row.row] for score in scores if row.row in score]
        age_in_days = max(0.0, now - row.updated) / 86400
        return len(matched), sum(matched) * (1 + _RECENT_DAYS / (_RECENT_DAYS + age_in_days))

    with_some = set().union(*scores)
    with_all = with_some.intersection(*scores)
    complete = [row for row in rows if row.row in with_all]
    found = complete or [row for row in rows if row.row in with_some]
    return sorted(found, key=rank, reverse=True), not complete


def _hit(source: Source, row: Row, short_ref: str, copies: tuple[str, ...], is_partial: bool) -> Hit:
    return Hit(
        ref=source.ref,
        short_ref=short_ref,
        agent=row.agent,
        id=row.id,
        title=row.title,
        cwd=row.cwd,
        path=row.path,
        updated=datetime.fromtimestamp(row.updated, UTC) if row.updated else None,
        turns=row.turns,
        subagent=bool(row.subagent),
        archived=bool(row.archived),
        copies=copies,
        partial=is_partial,
    )


def _problems(row: Row) -> list[Problem]:
    return msgspec.json.decode(row.problems, type=list[Problem]) if row.problems else []
