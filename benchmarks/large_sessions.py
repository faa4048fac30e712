"""Importing sessions of 300 and 400 MB."""

from bench import OURS, Bench, memory_row, run

_WRITTEN = (".pi", ".local", ".cache")


def measure(bench: Bench) -> None:
    home = bench.store("big", "--sessions", "2", "--turns", "10000")
    for agent in ("claude", "codex"):
        path = max((home / f".{agent}").rglob("*.jsonl"), key=lambda path: path.stat().st_size)
        result = run(home, OURS, "import", f"{agent}:{path.stem[-36:]}", "--json", clear=_WRITTEN)
        memory_row(f"Default import of {path.stat().st_size / 1e6:.0f} MB from {agent}: peak memory", result, 150)
