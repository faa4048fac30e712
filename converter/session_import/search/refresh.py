"""Bringing the index up to date with the stores."""

import os

from session_import.agents.kit.agent import Source
from session_import.catalog import Catalog, Listing
from session_import.model import Problem, Result
from session_import.search.index import Index, Row
from session_import.search.workers import Progress, for_each

_COMMIT_BYTES = 12 << 20


class IndexReport(Result, frozen=True):
    """Of the `sessions` in the index, `read` were new or had changed."""

    path: str
    bytes: int
    sessions: int
    read: int
    problems: list[Problem]


def refresh(
    index: Index, catalog: Catalog, listing: Listing, workers: int, progress: Progress | None
) -> tuple[list[tuple[Source, Row]], list[Problem], int]:
    """The listed sessions with their rows, the sessions that could not be read, and how many were read."""
    rows = index.rows()
    keyed = {(source.agent, source.id, source.path): source for source in listing.sources}
    stale = [source for key, source in keyed.items() if key not in rows or rows[key].stamp != source.stamp]
    # A row from a store that was not looked at this time, as with --root, stays for as long as its file does.
    scanned = () if listing.problems else tuple(os.path.join(store.path, "") for store in listing.stores)
    gone = [
        key for key in rows.keys() - keyed.keys() if (key[2] + os.sep).startswith(scanned) or not os.path.exists(key[2])
    ]
    problems = _read(index, catalog, stale, workers, progress) if stale else []
    if gone:
        index.remove(gone)
    index.hold_still()
    if stale or gone:
        rows = index.rows()
    return [(source, rows[key]) for key, source in keyed.items() if key in rows], problems, len(stale)


def _read(
    index: Index, catalog: Catalog, stale: list[Source], workers: int, progress: Progress | None
) -> list[Problem]:
    from session_import.search.document import Document, document_of

    problems: list[Problem] = []
    pending: list[tuple[Source, Document]] = []
    done = pending_bytes = 0
    for batch in for_each(document_of, stale, catalog.agents, workers):
        for source, result in batch:
            if isinstance(result, Problem):
                problems.append(result)
            else:
                pending.append((source, result))
                pending_bytes += len(result.text)
        done += len(batch)
        if pending_bytes > _COMMIT_BYTES or done == len(stale):
            index.store(pending)
            pending, pending_bytes = [], 0
        if progress:
            progress("Indexing", done, len(stale))
    return problems
