"""What the hooks cost on every prompt."""

import itertools
import json
import os
import shutil
import subprocess
import sys

from bench import OURS, Bench, Run, row, run, time_row

_FILES = 10_000
_ROUNDS = 21


def measure(bench: Bench) -> None:
    home = bench.folder / "hooks"
    shutil.rmtree(home, ignore_errors=True)
    project, state = home / "project", home / ".local/state/session-import"
    for number in range(_FILES):
        path = project / f"package{number // 100}/module{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"VALUE = {number}\n" * 50)
    env = {"HOME": str(home), "PATH": os.defpath}
    git = ["git", "-C", str(project), "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    for words in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "Start"]):
        subprocess.run([*git, *words], env=env, check=True)
    enable = [OURS, "record", "enable", "--agent", "claude", "--yes"]
    subprocess.run(enable, cwd=project, env=env, check=True, stdout=subprocess.DEVNULL)
    payload = home / "payload.json"
    payload.write_text(json.dumps({"session_id": "one", "cwd": str(project), "prompt": "Go on."}))

    idle, bare = bench.in_turn(
        lambda: run(home, OURS, "hook", "deliver", "claude", "prompt", state, stdin=payload),
        lambda: run(home, sys.executable, "-c", "pass"),
        rounds=_ROUNDS,
    )
    time_row("A hook with nothing to deliver", idle, bare, "`python -c pass`", 3.0)

    edits = itertools.count()

    def checkpoint() -> Run:
        (project / "package0/module0.py").write_text(f"VALUE = {next(edits)}\n")
        return run(home, OURS, "hook", "record", "claude", "prompt", state, stdin=payload)

    ours, status = bench.in_turn(checkpoint, lambda: run(home, *git, "status"), rounds=_ROUNDS)
    events = [json.loads(line) for line in (project / ".git/session-import/events.jsonl").read_text().splitlines()]
    assert len({event["checkpoint"]["tree"] for event in events}) == _ROUNDS + 1, "each run must have saved its change"
    bar = 3 * status.seconds + 0.1
    row(
        f"A checkpoint of one changed file among {_FILES:,}, whole hook",
        f"{ours.seconds:.3f} s",
        f"`git status` {status.seconds:.3f} s",
        f"{ours.seconds / bar:.2f} of the bar",
        "3x + 0.1 s",
        ours.seconds <= bar,
    )
    shutil.rmtree(home)
