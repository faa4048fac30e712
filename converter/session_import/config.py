"""The user's defaults: `config.toml`, overridden by `SESSION_IMPORT_*` variables."""

from typing import Annotated, Any, Literal, TypeAlias

import msgspec

from session_import.environment import Environment
from session_import.errors import SessionImportError, reason

Mode: TypeAlias = Literal["compact", "strict", "native"]
Format: TypeAlias = Literal["json", "md", "html"]
Turns: TypeAlias = Annotated[int, msgspec.Meta(ge=1)] | Literal["all"]

VARIABLES = {name: f"SESSION_IMPORT_{name.upper()}" for name in ("target", "mode", "turns", "max_tokens")}


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    target: str | None = None
    mode: Mode = "compact"
    turns: Turns = 60
    max_tokens: Annotated[int, msgspec.Meta(ge=0)] = 100_000
    # agent -> store name -> path
    stores: dict[str, dict[str, str]] = {}


def load_config(env: Environment) -> Config:
    path = env.config_dir / "config.toml"
    settings: dict[str, Any] = {}
    try:
        if path.exists():
            settings = msgspec.toml.decode(path.read_text(encoding="utf-8-sig"))
        config = msgspec.convert(settings, Config)
    except (OSError, ValueError) as error:
        raise SessionImportError("bad_config", f"Cannot use {path}: {reason(error)}. Correct or remove it.") from error
    for name, variable in VARIABLES.items():
        if value := env.variables.get(variable, "").strip().lower():
            settings[name] = int(value) if value.isdecimal() else value
            try:
                config = msgspec.convert(settings, Config)
            except ValueError as error:
                raise SessionImportError(
                    "bad_config", f"Cannot use {variable}: {error}. Correct or unset it."
                ) from error
    return config
