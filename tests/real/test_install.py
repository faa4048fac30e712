import json

import pytest

from real_agents import lab, session_import

pytestmark = pytest.mark.real_agents

SETTINGS = {
    "claude": ".claude/settings.json",
    "codex": ".codex/config.toml",
    "gemini": ".gemini/settings.json",
    "qwen": ".qwen/settings.json",
    "copilot": ".copilot/config.json",
}


@pytest.mark.parametrize("scope", [[], pytest.param(["--project"], marks=pytest.mark.slow)], ids=["user", "project"])
@pytest.mark.parametrize("agent", SETTINGS)
def test_an_agent_finds_and_receives_sessions_until_the_product_is_uninstalled(lab_home, agent, scope):
    def ask():
        """The results of the tool, and how often the picked session and the skill were sent to the model."""
        raw = lab_home.path / "requests.json"
        report = lab(lab_home, "--raw", raw, "start", agent, 'Look.\nCALL: find_sessions {"query": "ingest"}')
        assert (report["exit"], report["faults"]) == (0, []), report["stderr"]
        sent = max(map(json.dumps, json.loads(raw.read_text())), key=len)
        results = "".join(item["text"] for item in report["history"] if item["kind"] == "result")
        return "claude:source" in results, sent.count("Mind the gap"), "find-past-conversations" in sent

    lab_home.write_claude("Plan the ingest.", "Use a queue.", id="source")
    assert ask() == (False, 0, False)
    settings = (lab_home.path / SETTINGS[agent]).read_bytes()

    session_import(lab_home, "install", "--agent", agent, "--yes", "--trust-hooks", *scope)
    installed = lab_home.files()
    session_import(lab_home, "install", "--agent", agent, "--yes", "--trust-hooks", *scope)
    assert lab_home.files() == installed

    lab_home.history().pick("source", note="Mind the gap")
    assert ask() == (True, 1, True)
    assert ask() == (True, 0, True)

    session_import(lab_home, "uninstall", "--agent", agent, "--yes", *scope)
    lab_home.history().pick("source", note="Mind the gap")
    assert ask() == (False, 0, False)
    assert (lab_home.path / SETTINGS[agent]).read_bytes() == settings
    assert not any(b"session-import" in path.read_bytes() for path in lab_home.project.rglob("*.*") if path.is_file())


@pytest.mark.slow
def test_claude_waits_for_a_slow_server(lab_home):
    lab_home.write_claude("Plan the ingest.", "Use a queue.", id="source")
    session_import(lab_home, "install", "--agent", "claude", "--yes", "--project")
    path = lab_home.project / ".mcp.json"
    config = json.loads(path.read_text())
    server = config["mcpServers"]["session-import"]
    server |= {"command": "sh", "args": ["-c", 'sleep 2; exec "$@"', "sh", server["command"], *server["args"]]}
    path.write_text(json.dumps(config))

    report = lab(lab_home, "start", "claude", 'Look.\nCALL: find_sessions {"query": "ingest"}')

    assert "claude:source" in "".join(item["text"] for item in report["history"] if item["kind"] == "result")
