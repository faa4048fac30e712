import json

import pytest

from real_agents import Screen, session_import

pytestmark = pytest.mark.real_agents


def test_continue_opens_the_import_which_is_drawn_listed_first_and_takes_a_turn(lab_home):
    older = lab_home.write_claude("An older session.", "Yes.")
    session_import(lab_home, "import", older, "--to", "opencode")
    source = lab_home.lay_out("claude/basic")
    result = session_import(lab_home, "import", source["ref"], "--to", "opencode", "--mode", "native")

    with Screen(lab_home, "opencode", "--continue", columns=120, lines=200) as screen:
        text = screen.wait_for("kestrel")
        for drawn in ("aardvark", "barnacle", "$ ", "9fcf974 Start the shop", "→ Read", "← Edit", "# Wrote"):
            assert drawn in text
        assert "lab-model" in text.rpartition("kestrel")[2].split("┃", 1)[1]
        assert "QUEUED" not in text
        screen.submit("SAY: quince")
        screen.wait_for("\n     quince")
        screen.submit("/sessions")
        listing = screen.wait_for("An older session.").partition("Sessions")[2]
        assert 0 <= listing.find(result["source"]["title"][:20]) < listing.find("An older session.")

    assert screen.report["faults"] == []
    assert "KeyError: 'price'" in json.dumps(screen.report["history"])
    shown = session_import(lab_home, "show", f"opencode:{result['target']['id']}")
    assert [message["text"] for message in shown["messages"]] == [
        *(item["text"] for item in source["said"]),
        "SAY: quince",
        "quince",
    ]
