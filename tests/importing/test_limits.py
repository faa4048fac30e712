import pytest

from session_import import SessionImportError
from support import said, write_lines

SUMMARY = "The cart works; tax is next."


def chat(turns, padding=0):
    return [f"{kind} {turn}{'.' * padding}" for turn in range(1, turns + 1) for kind in ("ask", "answer")]


def step(number, output):
    call = {"type": "tool_use", "id": f"c{number}", "name": "Bash", "input": {"command": f"make {number}"}}
    return [call], [{"type": "tool_result", "tool_use_id": f"c{number}", "content": output, "is_error": True}]


def steps(count, output="no"):
    return [message for number in range(count) for message in step(number, output)]


def write_compacted(home, texts, after, summary=SUMMARY):
    records = [
        {"type": "message", "message": {"role": ("user", "assistant")[number % 2], "content": text}}
        for number, text in enumerate(texts)
    ]
    records.insert(after, {"type": "compaction", "summary": summary})
    return write_lines(home.path / "source.jsonl", [{"type": "session", "id": "s1", "cwd": "/w"}, *records])


class Copy:
    def __init__(self, home, source, **options):
        self.result = home.history().import_session(source, **options)
        self.path = self.result.target.path
        session = home.history().read(self.path, redact=False)
        self.texts = [text for _, text in said(session)]
        self.blocks = [block for entry in session.entries for block in entry.blocks]
        self.losses = {loss.kind: loss.count for loss in self.result.losses}

    def of_kind(self, name):
        return [block.text for block in self.blocks if type(block).__name__ == name]


@pytest.mark.parametrize(
    ("options", "texts", "kept", "losses"),
    [
        ({}, ["ask 1", *chat(80)[40:]], 60, {"turn_cut": 20}),
        ({"turns": "all"}, chat(80), 80, {}),
        ({"turns": 1}, ["ask 1", "ask 80", "answer 80"], 1, {"turn_cut": 79}),
        ({"at_turn": 2}, chat(2), 2, {"later_turn_cut": 78}),
        ({"at_turn": 5, "turns": 1}, ["ask 1", "ask 5", "answer 5"], 1, {"turn_cut": 4, "later_turn_cut": 75}),
    ],
)
def test_turns_are_chosen(home, options, texts, kept, losses):
    copy = Copy(home, home.write_claude(*chat(80)), **options)
    assert (copy.texts, copy.losses) == (texts, losses)
    assert (copy.result.turns.kept, copy.result.turns.total) == (kept, 80)


@pytest.mark.parametrize(
    ("texts", "options", "code"),
    [
        (chat(2), {"at_turn": 3}, "no_such_turn"),
        (chat(2), {"at_turn": 0}, "no_such_turn"),
        (chat(2), {"turns": 0}, "bad_argument"),
        (chat(2), {"max_tokens": -1}, "bad_argument"),
        (chat(2), {"cwd": "nowhere"}, "no_such_folder"),
        ([" "], {}, "empty_session"),
    ],
)
def test_bad_input_writes_nothing(home, texts, options, code):
    source = home.write_claude(*texts)
    before = home.files()
    with pytest.raises(SessionImportError) as failure:
        home.history().import_session(source, **options)
    assert (failure.value.code, home.files()) == (code, before)


def test_old_output_goes_before_any_turn(home):
    source = home.write_claude("one", *step(1, "a" * 4000), "done", "two", *step(2, "b" * 4000), "done too")
    copy = Copy(home, source, mode="native", max_tokens=1500)
    assert copy.of_kind("ToolResult") == ["[output left out]", "b" * 4000]
    assert (copy.result.turns.kept, copy.losses["tool_output_dropped"]) == (2, 1)


@pytest.mark.parametrize("mode", ["compact", "strict", "native"])
@pytest.mark.parametrize("budget", [400, 1000, 5000])
@pytest.mark.parametrize("turns", [1, 300], ids=["one giant turn", "many turns"])
def test_the_budget_is_kept_and_used(home, mode, budget, turns):
    work = [message for number in range(300 // turns) for message in step(number, "no")]
    for call in work[::2]:
        call.insert(0, {"type": "text", "text": "Trying once more. " * 5})
    source = home.write_claude(*["ask", *work, "answer"] * turns)
    copy = Copy(home, source, mode=mode, max_tokens=budget, turns="all")
    assert budget * 0.7 < copy.result.tokens <= budget
    assert copy.texts[0] == "ask"
    assert copy.texts[-1].endswith("answer")
    assert not copy.losses.keys() & {"result_missing", "result_as_text"}


def test_calls_that_get_a_result_in_repair_stay_within_budget(home):
    calls = [step(number, "")[0][0] for number in range(10)]
    copy = Copy(home, home.write_claude(*["ask", calls] * 50), mode="native", max_tokens=2000)
    assert 1500 < copy.result.tokens <= 2000


def test_the_last_prompt_and_reply_stay_whole_past_the_budget(home):
    texts = chat(3, padding=4000)
    copy = Copy(home, home.write_claude(*texts), max_tokens=500)
    assert copy.texts[1:] == texts[-2:]
    assert copy.losses == {"turn_cut": 2, "lead_cut": 1}
    assert any("always kept" in hint for hint in copy.result.hints)


@pytest.mark.parametrize("padding", [0, 8000])
def test_the_last_reply_stays_when_the_last_prompt_got_none(home, padding):
    last = "go on" + "." * padding
    source = home.write_claude(*chat(1), "ask 2", *steps(200), "answer 2", last)
    copy = Copy(home, source, mode="native", max_tokens=500)
    assert copy.texts == ["ask 1", "ask 2", "answer 2", last]


def test_tiny_messages_are_capped_by_count(home):
    source = write_compacted(home, chat(10_000), after=10)
    copy = Copy(home, source, turns="all", max_tokens=10**6)
    assert len(copy.texts) == 11_999
    assert (copy.of_kind("Summary"), copy.losses) == ([SUMMARY], {"turn_cut": 4001})


def test_no_budget_comes_with_a_warning(home):
    copy = Copy(home, home.write_claude(*chat(3, padding=200_000)), max_tokens=0)
    assert (len(copy.texts), copy.losses) == (6, {})
    assert any("No limit" in hint for hint in copy.result.hints)


@pytest.mark.parametrize(
    ("options", "summaries"), [({}, []), ({"turns": 2}, [SUMMARY]), ({"turns": 1, "at_turn": 2}, [])]
)
def test_the_summary_stands_in_only_for_what_was_cut(home, options, summaries):
    assert Copy(home, write_compacted(home, chat(5), after=6), **options).of_kind("Summary") == summaries


def test_one_note_and_its_summary_survive_round_trips(home):
    first = copy = Copy(home, write_compacted(home, chat(5), after=6), turns=2)
    for _ in range(2):
        copy = Copy(home, copy.path)
        assert (copy.texts, copy.of_kind("Summary")) == (first.texts, [SUMMARY])
        assert len(copy.of_kind("Injected")) == 1


def test_a_long_summary_is_redacted_and_shortened(home):
    source = write_compacted(home, chat(5), after=6, summary="DB_PASSWORD=hunter2\n" + "日本" * 5000)
    copy = Copy(home, source, turns=2, max_tokens=1000)
    assert copy.of_kind("Summary")[0].startswith("DB_PASSWORD=[REDACTED:password]")
    assert copy.losses == {"turn_cut": 3, "lead_cut": 1, "secret_redacted": 1}
    assert copy.result.tokens <= 1000
