import pytest

from session_import import BUILT_IN, SessionImportError


def configure(home, text, **how):
    path = home.path / ".config/session-import/config.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, **{"encoding": "utf-8", **how})


def test_an_argument_beats_a_variable_which_beats_the_file(home):
    source = home.write_claude(*"abcdefgh")
    configure(home, 'turns = 1\nmode = "strict"\n', encoding="utf-8-sig", newline="\r\n")
    overridden = home.history(variables={"SESSION_IMPORT_TURNS": "2"})

    assert home.history().import_session(source).turns.kept == 1
    assert overridden.import_session(source).turns.kept == 2
    assert overridden.import_session(source, turns="all").turns.kept == 4
    assert overridden.import_session(source).mode == "strict"


@pytest.mark.parametrize(("text", "cause"), [("turns = ", "line|end"), ("truns = 3", "truns"), ("turns = 0", "turns")])
def test_a_bad_config_file_is_named_with_its_fault(home, text, cause):
    configure(home, text)

    with pytest.raises(SessionImportError, match=rf"config\.toml.*({cause})"):
        home.history()


def test_a_bad_variable_is_named(home):
    with pytest.raises(SessionImportError, match="SESSION_IMPORT_MODE"):
        home.history(variables={"SESSION_IMPORT_MODE": "loud"})


def test_a_target_that_is_no_agent_is_traced_to_the_file(home):
    configure(home, 'target = "codx"')

    with pytest.raises(SessionImportError, match=r"'codx'.*config\.toml"):
        home.history().import_session(home.write_claude("Hello", "Hi"))


def test_the_stores_of_an_unknown_agent_hide_no_others(home):
    home.write_claude("Hello", "Hi")
    configure(home, '[stores.cloude]\nwork = "~/work"\n')

    found = home.history().find()

    assert len(found.sessions) == 1
    assert [(problem.code, problem.path[-11:]) for problem in found.problems] == [("bad_config", "config.toml")]
    assert home.history(agents=BUILT_IN[:1]).find().problems == []


def test_two_stores_with_one_id_are_told_apart(home):
    work = home.write_claude("At work.", "Yes.", id="same")
    (home.path / "work").mkdir()
    work.rename(home.path / "work/same.jsonl")
    home.write_claude("At home.", "Yes.", id="same")
    configure(home, '[stores.claude]\nwork = "~/work"\n')
    history = home.history()

    titles = {hit.ref: history.read(hit.short_ref).info.title for hit in history.find().sessions}

    assert titles == {"claude@default:same": "At home.", "claude@work:same": "At work."}
    with pytest.raises(SessionImportError) as refusal:
        history.read("claude:same")
    assert refusal.value.candidates == ("claude@default:same", "claude@work:same")
