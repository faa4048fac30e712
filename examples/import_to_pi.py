"""Import the example session into pi, in a home of its own, and read the copy back."""

import tempfile
from pathlib import Path

from session_import import History

with tempfile.TemporaryDirectory() as home:
    history = History(home)
    result = history.import_session(Path(__file__).parent / "sessions/claude-cart.jsonl", to="pi")
    print("Lost:", ", ".join(map(str, result.losses)))
    for message in history.show(f"pi:{result.target.id}").messages:
        print(f"{message.role}: {message.text}")
