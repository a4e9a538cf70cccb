"""A program written against a release keeps working. `tests/released/` has a file for each, which never changes."""

import pytest

from helpers import TESTS
from surface import facts, surface

# The default is now None: as the weights file says. No released file says to sample, so those programs play as before.
WIDENED = {"questgym.agents.load_agent has deterministic=True"}


@pytest.mark.parametrize("release", sorted((TESTS / "released").glob("*.txt")), ids=lambda path: path.stem)
def test_no_name_parameter_flag_id_or_entry_point_is_lost(release):
    now = set(surface()) | WIDENED
    assert [fact for fact in release.read_text(encoding="utf-8").splitlines() if fact not in now] == []


@pytest.mark.parametrize(
    ("later", "breaks"),
    [
        (lambda game, seed=0, more=1, *, size=2: None, False),
        (lambda game, seed=0, size=2: None, False),
        (lambda game, more=1, seed=0, *, size=2: None, True),
        (lambda game, *, seed=0, size=2: None, True),
        (lambda game, seed=1, *, size=2: None, True),
        (lambda name, seed=0, *, size=2: None, True),
        (lambda game, seed=0, *, size=2, more: None, True),
        (lambda game, seed=0: None, True),
    ],
)
def test_a_change_of_signature_is_noticed_if_it_could_break_a_call(later, breaks):
    released = set(facts("make", lambda game, seed=0, *, size=2: None))
    assert bool(released - set(facts("make", later))) == breaks
