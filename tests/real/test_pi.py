from pathlib import Path

import pytest

from real_agents import Screen, lab, session_import
from support import PUBLIC_SAMPLES

pytestmark = pytest.mark.real_agents


def test_open_starts_pi_in_the_import_with_its_scroll_back_and_no_warning(lab_home):
    source = lab_home.lay_out("codex/rename")
    lab(lab_home, "start", "pi", "An older session.")
    result = session_import(lab_home, "import", source["ref"][:14], "--turns", "100")

    with Screen(lab_home, "session-import", "open", lines=60) as screen:
        text = screen.wait_for(source["said"][-1]["text"])
        assert source["said"][0]["text"] in text
        assert result["source"]["title"] in text
        assert "lab-model" in text
        assert "Could not" not in text
        screen.submit("/resume")
        listing = screen.wait_for("An older session.").partition("Resume Session")[2]
        assert 0 <= listing.find(result["source"]["title"]) < listing.find("An older session.")


def public_transcripts():
    folders = [Path(PUBLIC_SAMPLES) / name for name in ("claude-code", "codex", "pi")] if PUBLIC_SAMPLES else []
    return [path for folder in folders for path in sorted(folder.rglob("*.jsonl"))]


@pytest.mark.slow
@pytest.mark.parametrize("path", public_transcripts(), ids=lambda path: f"{path.parent.name}/{path.name[-14:]}")
def test_a_public_transcript_resumes_in_pi(lab_home, path):
    result = session_import(lab_home, "import", path, "--mode", "strict")

    report = lab(lab_home, "resume", "pi", result["target"]["id"])

    assert (report["exit"], report["faults"]) == (0, [])
    prompts = "\n".join(item["text"] for item in report["history"] if item["kind"] == "user")
    assert prompts.count("[session-import]") == 1
    for harness_text in ("<system-reminder>", "<environment_context>", "<command-name>", "[Request interrupted"):
        assert harness_text not in prompts
