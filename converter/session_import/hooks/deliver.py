"""Handing a picked session over with a person's prompt."""

from session_import.context.pending import Pending
from session_import.hooks.call import parse_call


def deliver(agent: str, payload: bytes, state_folder: str) -> bytes:
    env, integration, call = parse_call(agent, payload, state_folder)
    pending = Pending(env, env.cwd)
    pick = pending.peek()
    if not (pick and call.by_person and pick.for_agent in (None, agent)):
        return b""
    if (pick.agent, pick.id) == (agent, call.session_id):
        return b""
    pick = pending.take()
    return integration.add_context(pick.within(integration.context_limit)) if pick else b""
