"""`find`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

import typer

from session_import.agents.kit.agent import Agent
from session_import.cli.options import AsJson, Roots, history_for, query_of
from session_import.cli.output import age, console, count, from_home, marker, print_json, print_problems, tell
from session_import.folders import folder_name
from session_import.printable import one_line

if TYPE_CHECKING:
    from session_import.search.finder import FindResult, Hit


def find(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORDS]", help='Starts of words, `"a phrase"` and `-excluded`.')
    ] = None,
    agents: Annotated[
        list[str] | None, typer.Option("--agent", metavar="AGENT", help="Only this agent's sessions. Repeatable.")
    ] = None,
    here: Annotated[bool, typer.Option("--here", help="Only sessions from this folder and below.")] = False,
    folder: Annotated[str | None, typer.Option("--in", metavar="DIR", help="Only sessions from DIR and below.")] = None,
    since: Annotated[str | None, typer.Option(metavar="WHEN", help="`48h`, `3d`, `yesterday` or a date.")] = None,
    file: Annotated[str | None, typer.Option(metavar="PATH", help="Only sessions that touched this file.")] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=0, help="Show this many; 0 shows all.")] = 20,
    deep: Annotated[bool, typer.Option("--deep", help="Search tool output too. Slower.")] = False,
    subagents: Annotated[bool, typer.Option("--subagents", help="Include subagents' sessions.")] = False,
    roots: Roots = None,
    as_json: AsJson = False,
) -> None:
    """List sessions, or search all that was said in them.

    Example: `session-import find rounding error --since 3d`
    """
    if here and folder:
        raise typer.BadParameter("give --here or --in, not both")
    history = history_for(roots)
    result = history.find(
        query_of(words),
        agents=[name for names in agents or () for name in names.split(",")],
        folder="." if here else folder,
        since=since,
        file=file,
        limit=limit or None,
        deep=deep,
        subagents=subagents,
    )
    if as_json:
        print_json(result)
        return
    _print_hits(result.sessions, history.agents)
    _print_remarks(result, has_words=bool(words), deep=deep)


def _print_hits(hits: "list[Hit]", agents: Mapping[str, Agent]) -> None:
    from rich.cells import cell_len
    from rich.text import Text

    def cell(text: str, width: int, style: str = "") -> Text:
        padded = Text(one_line(text), style)
        padded.truncate(width, overflow="ellipsis", pad=True)
        return padded

    if not hits:
        return
    width = console().width if console().is_terminal else 200
    ref_width = max(len(hit.short_ref) for hit in hits)
    folder_width = min(width // 6, max(6, *(cell_len(folder_name(hit.cwd or "")) for hit in hits)))
    console().print(f"  {'REF':{ref_width}}   AGE  TURNS  {'FOLDER':{folder_width}}  TITLE", style="dim")
    for hit in hits:
        agent = agents[hit.agent]
        marks = [("subagent", hit.subagent), ("archived", hit.archived), ("some words", hit.partial)]
        marks += [(f"copied to {copy.partition(':')[0]}", True) for copy in hit.copies[-1:]]
        line = Text.assemble(
            cell(f"{marker(agent)} {hit.short_ref}", ref_width + 2, agent.colour),
            f"  {age(hit.updated):>4}  {hit.turns:>5}  ",
            cell(folder_name(hit.cwd or ""), folder_width, "dim"),
            "  ",
        )
        suffix = Text("".join(f" [{mark}]" for mark, applies in marks if applies), "dim")
        title = Text(one_line(hit.title or "(untitled)"), "bold" if hit.snippet else "")
        title.truncate(max(12, width - line.cell_len - suffix.cell_len), overflow="ellipsis")
        console().print(line + title + suffix)
        if hit.snippet:
            snippet = Text(one_line(hit.snippet))
            for start, end in hit.highlights:
                snippet.stylize("bold yellow", start, end)
            snippet = Text.assemble((f"    turn {hit.snippet_turn}: ", "dim"), snippet)
            snippet.truncate(width, overflow="ellipsis")
            console().print(snippet)


def _print_remarks(result: "FindResult", *, has_words: bool, deep: bool) -> None:
    if not result.sessions and not result.indexed:
        tell("\n  ".join(["No sessions were found. These places were searched:", *map(from_home, result.searched)]))
    elif not result.sessions:
        advice = " Add --deep to search tool output too." if has_words and not deep else ""
        tell(f"No match among {count(result.indexed, 'session')}.{advice}")
    elif result.sessions[0].partial:
        tell("No session has all of the words. These have some.")
    if result.total > len(result.sessions):
        tell(f"Showing {len(result.sessions)} of {result.total:,}. Use --limit for more.")
    if result.output_characters_read is not None:
        tell(f"Read {result.output_characters_read:,} characters of tool output.")
    print_problems(result.problems)
