"""Marking a moment for the flight recorder."""

import sys
from typing import cast, get_args

from msgspec.structs import replace

from session_import.agents.kit.integration import Moment
from session_import.environment import Environment
from session_import.errors import SessionImportError
from session_import.hooks.call import parse_call
from session_import.model import Session
from session_import.recorder.events import Event, log_event, prompt_hash
from session_import.recorder.marking import with_checkpoint
from session_import.recorder.repository import Repository

#: The user is waiting, and their prompt goes on whatever happens here.
_SECONDS = 10


def record(agent: str, moment: str, payload: bytes, state_folder: str) -> None:
    env, _, call = parse_call(agent, payload, state_folder)
    try:
        repository = Repository.around(env.cwd, env, _SECONDS)
    except SessionImportError:
        return
    if not (repository.is_enabled and moment in get_args(Moment) and (call.by_person or moment != "prompt")):
        return
    event = Event(
        occasion=cast(Moment, moment),
        worktree=str(repository.root),
        agent=agent,
        session=call.session_id,
        prompt_hash=prompt_hash(call.prompt or "") if moment == "prompt" else None,
    )
    event = with_checkpoint(repository, event)
    if event.error:
        print(f"session-import: no checkpoint was saved: {event.error}", file=sys.stderr)
    if moment == "prompt":
        log_event(repository, event)
    else:
        _log_with_transcript(Repository.around(env.cwd, env, _SECONDS), env, event)


def _log_with_transcript(repository: Repository, env: Environment, event: Event) -> None:
    from session_import.config import load_config
    from session_import.recorder.cleaning import prune_daily
    from session_import.recorder.timeline import opening_of
    from session_import.recorder.transcripts import keep_transcript
    from session_import.transcript import live_turns

    try:
        session = _read(env, event)
        if session and (turns := live_turns(session)):
            prompt = opening_of(turns[-1])
            event = replace(event, entry=prompt.id, entry_time=prompt.time)
    finally:
        log_event(repository, event)
    if session and session.info.turns:
        keep_transcript(repository, session)
    config = load_config(env)
    prune_daily(repository, config.keep_checkpoint_days)
    if config.webhooks:
        from session_import.webhooks import announce_recorded

        announce_recorded(env, config, repository, event, session)


def _read(env: Environment, event: Event) -> Session | None:
    from session_import.agents.registry import BUILT_IN
    from session_import.catalog import Catalog
    from session_import.loading import read_session

    catalog = Catalog(env, BUILT_IN)
    sources = [source for source in catalog.listing([event.agent or ""]).sources if source.id == event.session]
    return read_session(catalog.agents[sources[0].agent], sources[0]) if sources and not sources[0].kept else None
