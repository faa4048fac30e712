import pytest

from real_agents import Screen, lab, session_import

pytestmark = pytest.mark.real_agents


def test_an_import_is_the_latest_session_and_goes_on_as_qwens_own(lab_home):
    source = lab_home.lay_out("claude/basic")
    lab(lab_home, "start", "qwen", "An older session.")
    result = session_import(lab_home, "import", source["ref"], "--to", "qwen", "--mode", "native")

    with Screen(lab_home, "qwen", "--continue", columns=140, lines=120) as screen:
        screen.wait_for(source["said"][-1]["text"], scroll_back=True)
        text = screen.wait_for("Type your message", scroll_back=True)
        assert source["said"][0]["text"].splitlines()[0] in text
        assert "Shell ls && git log" in " ".join(text.split())
        assert "KeyError: 'price'" in text
        assert "lab-model" in text
        screen.submit("SAY: A new turn works.")
        screen.wait_for("◆︎ A new turn works.")
        screen.submit("/resume")
        listing = screen.wait_for("An older session.").rpartition("Resume Session")[2]
        assert 0 <= listing.find(result["source"]["title"][:30]) < listing.find("An older session.")

    assert screen.report["faults"] == []
    shown = session_import(lab_home, "show", f"qwen:{result['target']['id']}")["messages"]
    expected = [item["text"] for item in source["said"]]
    assert [message["text"] for message in shown] == [*expected, "SAY: A new turn works.", "A new turn works."]
