"""Understanding what an agent has sent to a hook."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from session_import.agents.kit.integration import HookCall, Integration
from session_import.agents.registry import BUILT_IN
from session_import.environment import Environment
from session_import.stores.decoding import decode


def parse_call(agent: str, payload: bytes, state_folder: str) -> tuple[Environment, Integration, HookCall]:
    """The environment is that of the folder in which the agent runs."""
    env = replace(Environment.of_process(), state_dir=Path(state_folder))
    integration = {known.name: known for known in BUILT_IN}[agent].integration()
    if integration is None:
        raise ValueError(f"{agent} has no hooks")
    call = integration.parse_hook(decode(msgspec.json.Decoder(dict[str, Any]), payload), env)
    return replace(env, cwd=env.path(call.cwd or ".")), integration, call
