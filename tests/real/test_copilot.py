import pytest

from real_agents import Screen, lab, session_import
from support import said

pytestmark = pytest.mark.real_agents


def test_an_import_is_first_in_the_picker_and_continues_with_its_scroll_back(lab_home):
    call = {"type": "tool_use", "id": "c", "name": "Read", "input": {"file_path": "/w/prices.py"}}
    output = {"type": "tool_result", "tool_use_id": "c", "content": "YEN = 480"}
    source = lab_home.write_claude("Check the prices.", [call], [output], "They are in yen.")
    lab(lab_home, "start", "copilot", "An older session.")
    target = session_import(lab_home, "import", source, "--to", "copilot", "--mode", "native")["target"]
    assert target["command"] == ["copilot", f"--resume={target['id']}"]

    with Screen(lab_home, "copilot", "--resume", columns=120) as screen:
        listing = screen.wait_for("An older session.")
        assert 0 <= listing.find("Check the prices.") < listing.find("An older session.")

    with Screen(lab_home, "copilot", "--continue", columns=120, lines=50) as screen:
        text = screen.wait_for("They are in yen.")
        assert "Check the prices." in text
        assert "Read prices.py" in text
        screen.wait_for("lab-model")
        screen.submit("SAY: Still yen.")
        screen.wait_for("● Still yen.")

    assert screen.report["faults"] == []
    assert [item["text"] for item in screen.report["history"] if item["kind"] == "result"] == ["YEN = 480"]
    continued = lab_home.history().read(f"copilot:{target['id']}")
    assert said(continued)[-2:] == [("user", "SAY: Still yen."), ("assistant", "Still yen.")]
    assert continued.info.title == "Check the prices."
