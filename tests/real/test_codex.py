import pytest

from real_agents import Screen, session_import

pytestmark = pytest.mark.real_agents

# By default Codex starts a daemon, which would outlive the test.
RESUME = "codex resume --no-daemon --no-alt-screen"


def test_an_import_leads_the_picker_and_continues_with_its_scroll_back(lab_home):
    source = lab_home.lay_out("claude/basic")
    # This also makes Codex build its database, after which it lists only the files that it is told of.
    session_import(lab_home, "import", lab_home.write_claude("An older session.", "Done."), "--to", "codex")
    result = session_import(lab_home, "import", source["ref"], "--to", "codex", "--mode", "native")

    with Screen(lab_home, "sh", "-c", f"{RESUME}; {RESUME} --last", columns=120, lines=150) as screen:
        listing = screen.wait_for("An older session.", seconds=20)
        assert 0 <= listing.find(result["source"]["title"]) < listing.find("An older session.")
        screen.press("C-c")

        screen.wait_for("kestrel", seconds=20)
        text = screen.wait_for("lab-model", seconds=20)
        for message in source["said"]:
            assert message["text"] in text
        for call in ("Ran ls && git log", "Read cart.py", "Edited /home/dev/shop/cart.py", "NOTES.md (+2 -0)"):
            assert call in text

        screen.submit("One more thing.")
        screen.wait_for("• ok", seconds=20)

    assert screen.report["faults"] == []
    sent = [item["text"] for item in screen.report["history"] if item["kind"] in ("user", "assistant")]
    assert {"One more thing.", *(message["text"] for message in source["said"])} <= set(sent)
