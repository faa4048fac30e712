"""Codex threads, in shapes that the recordings do not combine."""

import json

import pytest

from session_import import tool_uses
from session_import.model import Summary, ToolResult
from support import said, write_lines

CONTEXT = "<environment_context>\n<cwd>/shop</cwd>\n</environment_context>"


def line(kind, **payload):
    return {"type": kind, "payload": payload}


def event(type, **fields):
    return line("event_msg", type=type, **fields)


def item(type, **fields):
    return line("response_item", type=type, **fields)


def message(role, text, **fields):
    return item("message", role=role, content=[{"type": "input_text", "text": text}], **fields)


def prompt(text):
    return [message("user", text), event("user_message", message=text)]


def turn(*texts):
    """Prompts and replies by turns. A second prompt steers."""
    lines = [event("task_started")]
    for number, text in enumerate(texts):
        lines += [message("assistant", text)] if number % 2 else prompt(text)
    return [*lines, event("task_complete")]


def rollback(turns):
    return event("thread_rolled_back", num_turns=turns)


def write_rollout(home, name, lines, base=None, start=0, second=0):
    history_base = base and {"thread_id": base, "end_ordinal_exclusive": start}
    lines = [line("session_meta", cwd="/shop", history_base=history_base), *lines]
    path = home.path / f".codex/sessions/2026/01/02/rollout-2026-01-02T03-04-0{second}-{name}.jsonl"
    return write_lines(path, [{**record, "ordinal": ordinal} for ordinal, record in enumerate(lines, start)])


@pytest.fixture
def read(home):
    def read(*lines, header=None):
        path = home.path / ".codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-abcd.jsonl"
        write_lines(path, [header or line("session_meta", id="abcd", cwd="/shop"), *lines])
        return home.history().read("codex:abcd", redact=False)

    return read


def words(session):
    return [text for _, text in said(session)]


def blocks(session, kind):
    return [block for entry in session.entries for block in entry.blocks if type(block) is kind]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ([rollback(1)], "p1 r1 p2 r2"),
        ([rollback(2)], "p1 r1"),
        ([rollback(9)], ""),
        ([rollback(2), *turn("p3", "r3"), rollback(2), *turn("p4", "r4")], "p4 r4"),
        ([line("compacted", message="digest"), *turn("p3", "r3"), rollback(3)], "p1 r1"),
    ],
)
def test_a_legacy_rollback_counts_steering_prompts_as_codex_does(read, later, expected):
    assert words(read(*turn("p1", "r1"), *turn("p2", "r2", "steer", "r"), *later)) == expected.split()


def test_steering_starts_no_turn(read):
    assert read(*turn("p1", "r1", "steer", "r2"), *turn("p2", "r3")).info.turns == 2


def test_a_fork_of_a_thread_that_was_rewound_before_and_after(home):
    write_rollout(home, "aaaa", [*turn("p1", "r1"), *turn("gone", "gone")])
    write_rollout(home, "aaaa_bbbb", [*turn("p2", "r2"), *turn("p3", "r3")], base="aaaa", start=6, second=1)
    write_rollout(home, "ffff", turn("f", "g"), base="bbbb", start=12, second=2)
    write_rollout(home, "aaaa_cccc", turn("p4", "r4"), base="aaaa", start=6, second=3)
    history = home.history()
    assert words(history.read("codex:ffff")) == ["p1", "r1", "p2", "r2", "f", "g"]
    assert words(history.read("codex:aaaa")) == ["p1", "r1", "p4", "r4"]
    assert sorted(hit.id for hit in history.find().sessions) == ["aaaa", "ffff"]


@pytest.mark.parametrize("base", ["lost", "ffff"])
def test_a_missing_or_circular_parent_is_reported(home, base):
    write_rollout(home, "ffff", turn("f", "g"), base=base, start=6)
    session = home.history().read("codex:ffff")
    assert (words(session), [problem.code for problem in session.problems]) == (["f", "g"], ["missing_file"])


def test_the_event_decides_what_was_typed(read):
    injected = [message("user", "Warning: use apply_patch."), message("developer", "Hook context")]
    assert words(read(message("user", CONTEXT), *turn("<b>bold</b>", "r1"), *injected)) == ["<b>bold</b>", "r1"]


def test_a_prompt_whose_event_comes_first_is_said_once(read):
    labels = {"internal_chat_message_metadata_passthrough": {"content_item_kinds": ["user.text"]}}
    lines = [event("user_message", message="p1"), message("user", CONTEXT), message("user", "p1", **labels)]
    assert words(read(*lines, message("assistant", "r1"))) == ["p1", "r1"]


def test_editor_context_is_not_part_of_the_prompt(read):
    typed = "# Context from my IDE setup:\n\n## Active file: a.py\n\n## My request for Codex:\nFix it"
    assert words(read(*prompt(typed))) == ["Fix it"]


@pytest.mark.parametrize("bare", [False, True])
def test_a_file_with_no_events_keeps_its_prompts(read, bare):
    lines = [message("user", CONTEXT), message("user", "<b> fails"), message("assistant", "r1"), message("user", "p2")]
    if bare:
        header = {"id": "abcd", "timestamp": "2025-08-01T10:00:00Z", "instructions": None}
        session = read({"record_type": "state"}, *(record["payload"] for record in lines), header=header)
    else:
        session = read(*lines)
    assert said(session) == [("user", "<b> fails"), ("assistant", "r1"), ("user", "p2")]
    assert session.problems == ()


@pytest.mark.parametrize(("mark", "last_reply"), [({"metadata": {"compaction_output": True}}, "digest"), ({}, "r1")])
def test_a_summary_is_no_reply(read, mark, last_reply):
    compacted = line("compacted", message="Another language model started to solve this.\ndigest")
    session = read(*turn("p1", last_reply), {**message("assistant", "digest"), **mark}, compacted)
    assert (words(session), blocks(session, Summary)) == (["p1", last_reply], [Summary("digest")])


def test_an_answer_to_a_question_was_said(read):
    asked = json.dumps({"questions": [{"id": "money", "question": "Which currency?"}]})
    given = json.dumps({"answers": {"money": {"answers": ["Yen", "user_note: no cents"]}}})
    question = item("function_call", name="request_user_input", arguments=asked, call_id="c")
    session = read(*prompt("p1"), question, item("function_call_output", call_id="c", output=given))
    assert (said(session)[1:], session.info.turns) == ([("user", "> Which currency?\nYen, no cents")], 1)


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ('{"output":"boom","metadata":{"exit_code":1}}', ("boom", True, 1)),
        ("Exit code: 0\nWall time: 0 seconds\nOutput:\nfine", ("fine", False, 0)),
        ("Chunk ID: a\nWall time: 1 seconds\nProcess exited with code 2\nOutput:\nboom", ("boom", True, 2)),
        ("Script running with cell ID 1\nWall time 1 seconds\nOutput:\nso", ("Script running with cell ID 1\nso",)),
        ("Wall time: 2.0 seconds\naborted by user", ("aborted by user", True)),
        ([{"type": "input_text", "text": "listed"}], ("listed",)),
    ],
)
def test_output_loses_its_frame(read, output, expected):
    call = item("function_call", name="shell", arguments="{}", call_id="c")
    session = read(*prompt("p1"), call, item("function_call_output", call_id="c", output=output))
    assert blocks(session, ToolResult) == [ToolResult("c", *expected)]


def test_a_command_that_ends_in_a_later_turn_is_no_call_of_that_turn(home):
    session = home.history().read(home.lay_out("codex/steer")["ref"])
    assert [use.turn for use in tool_uses(session) if "sleep 5" in str(use.call.input)] == [1]
