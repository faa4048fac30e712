"""How each real agent is pointed at the scripted model, started and resumed."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Agent:
    configure: Callable[[Path, Path, str], dict[str, str]]  # (home, project, model url) -> environment
    start: Callable[[str], list[str]]  # prompt -> command
    resume: Callable[[str, str], list[str]]  # (session id, prompt) -> command


def seed(path: Path, content: str | dict[str, Any]) -> None:
    """Write a config file unless it exists, so that what was installed into it stays."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))


def pi(home: Path, project: Path, url: str) -> dict[str, str]:
    model = {"id": "lab-model", "input": ["text", "image"], "reasoning": True, "contextWindow": 200000}
    provider = {"baseUrl": url, "api": "anthropic-messages", "apiKey": "lab", "models": [model]}
    seed(home / ".pi/agent/models.json", {"providers": {"lab": provider}})
    seed(home / ".pi/agent/settings.json", {"defaultProvider": "lab", "defaultModel": "lab-model"})
    return {"PI_OFFLINE": "1"}


def claude(home: Path, project: Path, url: str) -> dict[str, str]:
    seed(
        home / ".claude.json",
        {"hasCompletedOnboarding": True, "projects": {str(project): {"hasTrustDialogAccepted": True}}},
    )
    seed(
        home / ".claude/settings.json", {"permissions": {"allow": ["Bash", "Edit", "Write"], "defaultMode": "default"}}
    )
    return {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_AUTH_TOKEN": "lab", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}


def codex(home: Path, project: Path, url: str) -> dict[str, str]:
    seed(
        home / ".codex/config.toml",
        f"""model = "lab-model"
model_provider = "lab"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false

[analytics]
enabled = false

[features]
plugins = false

[model_providers.lab]
name = "lab"
base_url = "{url}/v1"
wire_api = "responses"

[projects.{json.dumps(str(project), ensure_ascii=False)}]
trust_level = "trusted"
""",
    )
    return {}


def opencode(home: Path, project: Path, url: str) -> dict[str, str]:
    model = {"name": "lab-model", "limit": {"context": 200000, "output": 8000}}
    provider = {
        "npm": "@ai-sdk/anthropic",
        "options": {"baseURL": f"{url}/v1", "apiKey": "lab"},
        "models": {"lab-model": model},
    }
    config = {
        "model": "lab/lab-model",
        "enabled_providers": ["lab"],
        "provider": {"lab": provider},
        "autoupdate": False,
        "share": "disabled",
    }
    seed(home / ".config/opencode/opencode.json", config)
    return {
        f"OPENCODE_DISABLE_{what}": "1" for what in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    }


def gemini(home: Path, project: Path, url: str) -> dict[str, str]:
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "model": {"name": "gemini-2.5-pro"},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
    }
    seed(home / ".gemini/settings.json", settings)
    seed(home / ".gemini/trustedFolders.json", {str(project): "TRUST_FOLDER"})
    return {"GEMINI_API_KEY": "lab", "GOOGLE_GEMINI_BASE_URL": url, "GEMINI_CLI_NO_RELAUNCH": "1"}


def qwen(home: Path, project: Path, url: str) -> dict[str, str]:
    settings = {
        "security": {"auth": {"selectedType": "openai", "apiKey": "lab", "baseUrl": f"{url}/v1"}},
        "model": {"name": "lab-model"},
        "general": {"enableAutoUpdate": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        # Both make side requests that would hide the main one.
        "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False},
        "ui": {"enableFollowupSuggestions": False},
    }
    seed(home / ".qwen/settings.json", settings)
    return {"QWEN_CODE_SUPPRESS_YOLO_WARNING": "1"}


def copilot(home: Path, project: Path, url: str) -> dict[str, str]:
    """Bring-your-own-provider mode needs no login; offline mode turns off telemetry and updates."""
    seed(home / ".copilot/config.json", {"trustedFolders": [str(project)]})
    return {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": "lab-model",
    }


def piped(prompt: str, *command: str) -> list[str]:
    """The prompt goes in on stdin, because OpenCode wraps an argument that has spaces in quotes."""
    return ["sh", "-c", 'printf %s "$0" | "$@"', prompt, *command]


AGENTS = {
    "pi": Agent(pi, lambda p: ["pi", "-p", p], lambda s, p: ["pi", "--session", s, "-p", p]),
    "claude": Agent(claude, lambda p: ["claude", "-p", p], lambda s, p: ["claude", "--resume", s, "-p", p]),
    "codex": Agent(
        codex,
        lambda p: ["codex", "exec", "--skip-git-repo-check", p],
        lambda s, p: ["codex", "exec", "--skip-git-repo-check", "resume", s, p],
    ),
    "opencode": Agent(
        opencode, lambda p: piped(p, "opencode", "run"), lambda s, p: piped(p, "opencode", "run", "--session", s)
    ),
    "gemini": Agent(
        gemini, lambda p: ["gemini", "--yolo", "-p", p], lambda s, p: ["gemini", "--yolo", "--resume", s, "-p", p]
    ),
    "qwen": Agent(qwen, lambda p: ["qwen", "--yolo", "-p", p], lambda s, p: ["qwen", "--yolo", "--resume", s, "-p", p]),
    "copilot": Agent(
        copilot,
        lambda p: ["copilot", "--allow-all-tools", "-p", p],
        lambda s, p: ["copilot", "--allow-all-tools", f"--resume={s}", "-p", p],
    ),
}
