"""Importing sessions of 300 and 400 MB."""

import os
import shutil

from bench import OURS, Bench, memory_row, row, run, time_row

_WRITTEN = (".pi", ".local", ".cache")


def measure(bench: Bench) -> None:
    home = bench.store("big", "--sessions", "2", "--turns", "10000")
    paths = {agent: next((home / f".{agent}").rglob("*.jsonl")) for agent in ("claude", "codex")}
    for agent, path in paths.items():
        result = run(home, OURS, "import", f"{agent}:{path.stem[-36:]}", "--json", clear=_WRITTEN)
        memory_row(f"Default import of {path.stat().st_size / 1e6:.0f} MB from {agent}: peak memory", result, 150)

    # A home with the Codex session alone, so that all under .claude is output.
    only_codex = bench.folder / "big-codex"
    shutil.rmtree(only_codex, ignore_errors=True)
    shutil.copytree(home / ".codex", only_codex / ".codex", copy_function=os.link)
    thread, written = paths["codex"].stem[-36:], (".claude", *_WRITTEN)
    ours = [OURS, "import", f"codex:{thread}", "--to", "claude", "--json"]
    no_limits = ["--mode", "native", "--turns", "all", "--max-tokens", "0", "--no-redact"]
    theirs = [bench.peer("hc"), "convert", thread, "--from", "codex", "--to", "claude", "--no-interactive", "--yes"]
    theirs += ["--cwd", "/home/dev/project-1", "--dest-cwd", only_codex]
    whole, limited, peer = bench.in_turn(
        lambda: run(only_codex, *ours, *no_limits, clear=written),
        lambda: run(only_codex, *ours, clear=written),
        lambda: run(only_codex, *theirs, clear=written),
    )
    shutil.rmtree(only_codex)
    time_row("Codex into Claude, whole: time", whole, peer, "hc", 0.6)
    ratio = whole.megabytes / peer.megabytes
    sizes = f"{whole.megabytes:.0f} MB", f"hc {peer.megabytes:.0f} MB"
    row("Codex into Claude, whole: peak memory", *sizes, f"{ratio:.2f}x", "0.5x", ratio <= 0.5)
    time_row("Codex into Claude, default limits, no index: time", limited, peer, "hc", 0.25)
    memory_row("Codex into Claude, default limits, no index: peak memory", limited, 150)
