import re

import pytest

from real_agents import Screen, lab, session_import
from support import said, write_lines

pytestmark = pytest.mark.real_agents


def test_claude_continues_the_import_as_its_own(lab_home):
    source = lab_home.lay_out("pi/basic")
    lab(lab_home, "start", "claude", "A session of the user's.")
    older = next(lab_home.path.glob(".claude/projects/*/*.jsonl"))
    # The picker hides what `claude -p` wrote.
    older.write_text(older.read_text(encoding="utf-8").replace('"sdk-cli"', '"cli"'), encoding="utf-8")
    # Without `defaultMode`, no dialog about it covers the screen.
    write_lines(lab_home.path / ".claude/settings.json", [{"model": "claude-sonnet-4-6"}])
    result = session_import(lab_home, "import", source["ref"], "--to", "claude", "--mode", "native")
    title = result["source"]["title"][:20]

    with Screen(lab_home, "claude", "--resume", columns=120, lines=40) as screen:
        listing = screen.wait_for("A session of the user's.")
        assert 0 <= listing.find(title) < listing.find("A session of the user's.")

    with Screen(lab_home, "claude", "--continue", columns=120, lines=120) as screen:
        text = screen.wait_for(source["said"][-1]["text"])
        for message in source["said"]:
            assert message["text"].splitlines()[0] in text
        assert "Sonnet 4.6" in text
        assert "could not be restored" not in text
        assert "[session-import]" not in text
        screen.submit("SAY: Going on.")
        screen.wait_for("● Going on.")
        screen.press("C-o")
        details = screen.wait_for("Bash(")
        assert re.search(r"Bash\(echo almond\.csv\)\s+⎿\s+almond\.csv", details)
        assert re.search(r"Bash\(ls /nope\)\s+⎿\s+Error: Exit code 2\s+ls: cannot access", details)
        screen.press("C-o")
        screen.submit("/exit")
        screen.wait_for("[exit 0]")

    assert screen.report["faults"] == []
    continued = lab_home.history().read(f"claude:{result['target']['id']}")
    assert said(continued)[-2:] == [("user", "SAY: Going on."), ("assistant", "Going on.")]
    assert {entry.model for entry in continued.entries} == {None, "claude-sonnet-4-6"}
    assert continued.info.title == result["source"]["title"]
