"""`review --with` against the real programs."""

import json

import pytest

from real_agents import session_import

pytestmark = pytest.mark.real_agents


def test_one_agent_raises_a_finding_and_another_gives_no_review(lab_home):
    # The lab's model follows SAY only when it is offered a tool, as Codex alone does here.
    remark = {"severity": "high", "file": "notes.txt", "message": "Wrong date"}
    arguments = {"file_path": "notes.txt", "content": f"SAY: {json.dumps({'findings': [remark]})}\n"}
    path = lab_home.write_claude(
        "Take notes",
        [{"type": "tool_use", "id": "t", "name": "Write", "input": arguments}],
        [{"type": "tool_result", "tool_use_id": "t", "content": "ok"}],
        "Done.",
    )
    [result] = session_import(lab_home, "review", path, "--with", "codex,claude")["sessions"]
    assert [(found["message"], found["raised_by"]) for found in result["findings"]] == [("Wrong date", ["codex"])]
    assert "no list of findings" in result["reviewers"][1]["error"]
