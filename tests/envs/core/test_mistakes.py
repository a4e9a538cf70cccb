"""A mistake in the rules of a game of one's own is one line, with the author's file and line."""

import importlib
import re

import pytest

from helpers import run_python
from questgym import QuestGymError
from questgym.agents import evaluate, solve
from questgym.envs.core.checks import steps

FACES = "    pot: int\n", "    pot: int\n    faces: Annotated[list[int], kit.Length(6)]\n"
ROLLED = "    die = roll_between(state.dice, 1, 6)\n"
RARELY = "state.pot > 30 and state.turns_left == 1"  # The first few episodes never get there.


@pytest.fixture
def pig_with(example_with):
    return lambda *pairs: example_with("pig", *FACES, *pairs)


def refusal(env_id, agent="random"):
    with pytest.raises(QuestGymError) as caught:
        evaluate(agent, env_id, 3000)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("state.faces[die] += 1", "IndexError: index 6 is out of bounds"),
        ("state.faces[10**9] = 1", "IndexError"),
        ("state.pot += 5 // (die - die)", "division by zero"),
        ("kit.roll(state.dice, die - die)", "a roll needs from 1 to"),
        ("state.pott = 1", "AttributeError: .*pott"),
    ],
)
def test_a_common_mistake_is_found_before_anything_is_compiled(pig_with, monkeypatch, line, cause):
    monkeypatch.setattr("questgym.envs.core.batch.batch.step_kernel", None)
    env_id, place = pig_with(ROLLED, f"{ROLLED}    {line}  # here\n")
    assert re.search(rf"{place}{cause}.* \(seed \d\)$", refusal(env_id))


def test_a_rare_mistake_is_found_in_compiled_code_with_a_seed_that_repeats_it(pig_with):
    mistakes = {
        "state.faces[6] = 1": "IndexError",
        "state.pot += 5 // (die - die)": "division by zero",
        "kit.roll(state.dice, 0)": "a roll needs",
        "while die: pass": "a loop here has gone round 10,000,000 times",
    }
    lines = "".join(
        f"    if tables.turns == {i} and {RARELY}:\n        {it}  # here\n" for i, it in enumerate(mistakes, 1)
    )
    env_id, place = pig_with(ROLLED, ROLLED + lines)
    first = int(re.search(r"line (\d+)", place)[1])
    for i, cause in enumerate(mistakes.values()):
        with pytest.raises(QuestGymError, match=rf"\.py, line {first + 2 * i}: {cause}.* \(seed \d+\)$") as caught:
            evaluate(lambda obs, mask: 0, env_id, 300, scenario={"turns": i + 1})
        seed = int(re.search(r"seed (\d+)", str(caught.value))[1])
        with pytest.raises(QuestGymError, match=cause):
            evaluate(lambda obs, mask: 0, env_id, seeds=[seed], scenario={"turns": i + 1})
    with pytest.raises(QuestGymError, match=rf"{place}IndexError"):
        solve(env_id, scenario={"turns": 1})


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("state.pot += 0.5", "a float is stored in an integer"),
        ("state.faces[0] = die / 2", "a float is stored in an integer"),
        ("die = random.randint(1, 6)", "this chance is not the game's"),
        ("die = np.random.randint(1, 6)", "this chance is not the game's"),
        ("die = [1, 2, 3][die % 3]", "a rule cannot make a list"),
        ("die = int(np.zeros(3)[0])", "a rule cannot make an array"),
        ("die = plain(die)", "plain is called by a rule, so it needs @rule too"),
        ("die = state.pott", "that record has no field pott"),
        ("state.pott = 1", "that record has no field pott"),
        ("die = die + 'a'", "numba cannot compile this: .*add"),
    ],
)
def test_what_cannot_be_right_is_refused_as_it_is_compiled(pig_with, line, cause):
    imports = "import random\nimport numpy as np\ndef plain(x): return x\nimport questgym\n"
    env_id, place = pig_with(
        "import questgym\n", imports, ROLLED, f"{ROLLED}    if {RARELY}:\n        {line}  # here\n"
    )
    assert re.search(place + cause, refusal(env_id))


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [
        (
            ("@rule\ndef score", "def score", "int:\n    return POINT", "int:  # here\n    return POINT"),
            "score is one of",
        ),
        (
            ("@rule\ndef observe", "@rule  # here\ndef observe", "0, MOST + 6, 40", "0, 3, 40"),
            r"the feature pot is \d+, outside its 0 to 3 \(seed",
        ),
        (
            ("@rule\ndef mask", "@rule  # here\ndef mask", "= True, state", "= state.pot > 0, state"),
            r"the mask has no legal action \(seed",
        ),
    ],
)
def test_a_mistake_in_a_whole_rule_names_that(pig_with, pairs, cause):
    env_id, place = pig_with(*pairs)
    assert re.search(place + cause, refusal(env_id))


@pytest.mark.parametrize(
    ("rule", "old", "new", "cause"),
    [
        ("result", "return Result.PLAYING if", "return 0 if", "it must return a Result, not 0"),
        ("score", "== Result.WON else 0", "== Result.WON else 0.5", "it must return an integer, in POINTs, not 0.5"),
    ],
)
def test_a_rule_that_returns_the_wrong_kind_of_thing(pig_with, rule, old, new, cause):
    env_id, place = pig_with(f"@rule\ndef {rule}", f"@rule  # here\ndef {rule}", old, new)
    assert re.search(place + cause, refusal(env_id))


def test_a_game_that_never_awaits_its_player(example_with):
    pairs = "return seat == (state.opener + state.moves) % 2", "return False", "state.moves += 1", "pass"
    assert re.search(r"kuhn\d+\.py, line \d+: a million moves have passed", refusal(example_with("kuhn", *pairs)[0]))


def test_a_rare_feature_outside_its_bounds_and_a_game_that_never_ends(pig_with, monkeypatch):
    monkeypatch.setattr(steps, "MOST_STEPS", 300)
    env_id, _ = pig_with("0, MOST + 6, 40", "0, 30, 40")
    assert "the feature pot is 3" in refusal(env_id, lambda obs, mask: 0)
    endless = {"goal": 1000, "turns": 1000}
    with pytest.raises(QuestGymError, match=r"line \d+: an episode has not ended in 300 steps; .* \(seed \d+\)"):
        evaluate(lambda obs, mask: mask.sum() - 1, env_id, 2, scenario=endless)
    assert evaluate(lambda obs, mask: mask.sum() - 1, env_id, 2, scenario=endless, max_episode_steps=400).episodes == 2


def test_with_the_checks_off_a_helper_still_raises_outside_the_rules(pig_with):
    helper = "import numba\n@numba.njit\ndef share(a, b): return a // b\nimport questgym\n"
    pairs = "import questgym\n", helper, ROLLED, f"{ROLLED}    state.faces[0] = share(die, die) + 0.5\n"
    env_id, _ = pig_with(*pairs, '    title="Pig",', '    title="Pig", checked=False,')
    assert evaluate("random", env_id, 5).episodes == 5
    with pytest.raises(ZeroDivisionError):
        importlib.import_module(env_id.removesuffix("-v0")).share(1, 0)


def test_an_edited_overload_of_a_librarys_function_is_not_served_from_the_cache(tmp_path):
    code = """
import math, numba.extending
from questgym.envs.core.compile.cache import compile_kernel
numba.extending.overload(math.isqrt)(lambda x: lambda x: x + {})
print(compile_kernel(lambda x: math.isqrt(x), [0], "a test")(1))"""
    for added in (1, 2):
        (tmp_path / "mine.py").write_text(code.format(added))
        done = run_python("import mine", tmp_path, QUESTGYM_CACHE_DIR=tmp_path, PYTHONDONTWRITEBYTECODE=1)
        assert int(done.stdout) == 1 + added


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("    pot: int\n", "    pot: list[int]\n", "the field pot of State .* an array is written"),
        ("    pot: int\n", "    pot: str\n", "the field pot of State must be an int"),
        ("    pot: int\n", "    pot: int = 5\n", "the field pot of State cannot have a default"),
        ("    pot: int\n", "    size: int\n", "the field size of State needs another name"),
        ("    dice: ", "    die: ", "the state needs the field dice"),
        ("    pot: Annotated[float", "    left: float\n    pot: Annotated[float", "the field left .* with bounds"),
        ("def result(", "def result(extra, ", r"result takes \(state, tables, seat\)"),
        ("    return tables\n", "", r"it must return a kit.blank\(Tables\)"),
        ("    return tables\n", "    tables.gaol = 1\n", "AttributeError: .*gaol"),
        (ROLLED, f"{ROLLED}    tables.turns -= 1\n", "a rule cannot change the tables"),
    ],
)
def test_a_mistake_in_a_declaration_is_named_with_its_file(example_with, old, new, cause):
    with pytest.raises(QuestGymError, match=rf"^\S*pig\d+\.py, line \d+: {cause}"):
        evaluate("random", example_with("pig", old, new)[0], 1)
