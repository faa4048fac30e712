"""What a note said of a conversation still holds when the copy is imported again."""

from session_import.model import Injected


def note_after_three_hops(home, **first_options):
    history = home.history()
    source = home.lay_out("claude/basic")["ref"]
    for target, options in (("codex", first_options), ("pi", {}), ("qwen", {})):
        source = f"{target}:{history.import_session(source, to=target, **options).target.id}"
    blocks = (block for entry in history.read(source).entries for block in entry.blocks)
    (note,) = (block.text for block in blocks if isinstance(block, Injected) and block.kind == "import_note")
    return note


def test_tools_as_text_stay_explained(home):
    assert "do not write such lines" in note_after_three_hops(home, mode="strict")


def test_turns_that_were_cut_stay_announced(home):
    assert "only the first prompt was kept" in note_after_three_hops(home, turns=1)


def test_nothing_is_announced_that_did_not_happen(home):
    note = note_after_three_hops(home)
    assert "such lines" not in note
    assert "first prompt" not in note
