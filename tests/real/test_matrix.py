"""A cut of the matrix that `tests/lab/check.py` judges: import, resume in the real target, compare what is sent."""

import pytest

from real_agents import check

pytestmark = pytest.mark.real_agents


@pytest.mark.parametrize("source", ["claude", "codex", "pi"])
def test_every_recording_resumes_in_pi(source):
    *failures, verdict = check("--from", source, "--to", "pi", "--mode", "strict")

    assert failures == []
    assert verdict.endswith(" 0 failed")
    assert not verdict.startswith("0 passed")
