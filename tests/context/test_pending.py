import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import COMMAND


@pytest.fixture
def picked(home):
    home.write_claude("Plan the ingest. ⚙ 日本", "Use a queue.", id="source")
    home.history().pick("source", note="Check the plan")
    return home


def hook(home, agent="claude", variables=None, **payload):
    """The context that the hook adds, if any."""
    payload = {"session_id": "other", "cwd": str(home.project), "prompt": "Hello", **payload}
    words = ("hook", "deliver", agent, "prompt", home.history().env.state_dir)
    done = home.run(*words, stdin=json.dumps(payload), variables=variables)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"] if done.stdout else None


def test_a_pick_arrives_once_with_its_note(picked):
    text = hook(picked, variables={"LANG": "C", "PYTHONIOENCODING": "cp1252"})

    assert "Their note: Check the plan" in text
    assert "Plan the ingest. ⚙ 日本" in text
    assert hook(picked) is None


def test_of_several_hooks_at_once_one_delivers(picked):
    with ThreadPoolExecutor(6) as pool:
        assert sum(text is not None for text in pool.map(lambda _: hook(picked), range(6))) == 1


@pytest.mark.parametrize(
    "circumstance",
    [
        {"session_id": "source"},
        {"cwd": "/elsewhere"},
        {"prompt": "<task-notification>\n<result>Done</result>\n</task-notification>"},
        {"variables": {"SESSION_IMPORT_OWN_RUN": "1"}},
    ],
)
def test_a_pick_waits_for_a_person_in_another_session_of_its_folder(picked, circumstance):
    assert hook(picked, **circumstance) is None
    assert hook(picked) is not None


def test_a_pick_for_one_agent_passes_the_others_by(picked):
    picked.history().pick("source", for_agent="codex")

    assert hook(picked, "claude") is None
    assert hook(picked, "codex") is not None


def test_a_pick_expires(picked):
    (path,) = (picked.history().env.state_dir / "pending").iterdir()
    path.write_text(json.dumps({**json.loads(path.read_bytes()), "expires": "2020-01-01T00:00:00Z"}))

    assert hook(picked) is None


def test_a_long_pick_is_cut_in_the_middle_to_the_agents_limit(home):
    home.write_claude("The start", *["🎉" * 3000] * 8, "The end", id="source")
    home.history().pick("source")

    text = hook(home)

    assert 9900 < len(text.encode("utf-16-le")) // 2 <= 10_000
    assert text.index("The start") < text.index("session-import context claude:source") < text.index("The end")


@pytest.mark.parametrize(("agent", "stdin"), [("claude", "not json"), ("claude", "[]"), ("nobody", "{}")])
def test_a_failing_hook_does_not_block_the_prompt(picked, agent, stdin):
    done = picked.run("hook", "deliver", agent, "prompt", picked.history().env.state_dir, stdin=stdin)

    assert (done.returncode, done.stdout) == (0, "")
    assert picked.history().pending()


def test_with_nothing_pending_the_hook_loads_no_library(home):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "hook", "deliver", "claude", "prompt", home.path]

    imports = subprocess.run(command, input="{}", capture_output=True, text=True).stderr

    assert "session_import.hooks" in imports
    assert [name for name in ("typer", "msgspec", "platformdirs") if name in imports] == []


def test_pending_peeks_takes_and_clears(picked):
    assert "claude:source" in picked.run("pending").stdout
    assert picked.run("pending", "--peek").stdout == picked.run("pending", "--take").stdout != ""
    assert picked.run_json("pending") == {"pending": None}
    picked.run("pick", "source")
    assert picked.run("pending", "--clear").stdout.startswith("Dropped")
    assert hook(picked) is None


@pytest.mark.parametrize("agent", ["cursor", "goose"])
def test_a_pick_for_an_agent_that_cannot_get_it_is_refused(home, agent):
    path = home.write_claude("Hello", "Hi")
    assert home.run_json("pick", path.stem, "--for", agent)["error"]["code"] == "bad_argument"
    assert home.history().pending() is None
