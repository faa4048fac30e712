"""The user's own Codex settings."""

import msgspec

from session_import.agents.codex.store import codex_home
from session_import.environment import Environment
from session_import.errors import reason

_DEFAULT_PROVIDER = "openai"


class _Profile(msgspec.Struct):
    model_provider: str | None = None


class _Config(_Profile):
    profile: str = ""
    profiles: dict[str, _Profile] = {}


def model_provider(env: Environment) -> tuple[str, str | None]:
    """The provider in force, and a hint if it could not be read. A thread resumes only with one that is configured."""
    path = codex_home(env) / "config.toml"
    try:
        config = msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=_Config)
    except FileNotFoundError:
        return _DEFAULT_PROVIDER, None
    except (OSError, ValueError, msgspec.DecodeError) as error:
        hint = f"Cannot read {path}: {reason(error)}. The session is set to the provider `{_DEFAULT_PROVIDER}`."
        return _DEFAULT_PROVIDER, hint
    profile = config.profiles.get(config.profile, config)
    return profile.model_provider or config.model_provider or _DEFAULT_PROVIDER, None
