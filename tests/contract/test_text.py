"""What every id promises as text: it plays as the numeric form does, and tells all that that does and no more."""

import copy
import pickle
import re

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from helpers import IDS, every_game, every_id, legal_actions
from questgym import QuestGymError
from questgym.agents import TextAgent, evaluate, make_text
from questgym.agents.text.telling import Teller
from questgym.envs.core.batch.single_agent import SingleAgentBatch
from questgym.envs.core.scenario.content import as_table
from questgym.envs.core.task import Task

OURS = [each for each in IDS if each.startswith("questgym/") and "CrashLoyal-v0" not in each]


@every_id
def test_it_is_the_numeric_game_with_the_forced_turns_played(env_id):
    env, twin, rng = make_text(env_id, max_episode_steps=80), gym.make(env_id, 80), np.random.default_rng(0)
    (text, info), mask = env.reset(seed=3), twin.reset(seed=3)[1]["action_mask"]
    ours = theirs = 0
    while True:
        if mask.sum() > 1:
            assert len(info["moves"]) == len(set(info["moves"])) == mask.sum() + (is_arena := "Crash" in env_id)
            assert is_arena or all(f"\n{i}. {name}" in text for i, name in enumerate(info["moves"], 1))
            place = int(mask[: (action := legal_actions(mask, rng))].sum())
            text, reward, *ends, info = env.step(info["moves"][place].upper() if rng.integers(2) else f"{place + 1}")
            ours += reward
            assert not info["invalid_reply"]
        _, reward, *twins_ends, twins_info = twin.step(action if mask.sum() > 1 else mask.argmax())
        theirs, mask = theirs + reward, twins_info["action_mask"]
        if any(twins_ends):
            break
    assert (ours, ends, info["moves"]) == (pytest.approx(theirs), twins_ends, [])


@every_game
@pytest.mark.filterwarnings("ignore:.*environment not having a spec")
def test_gymnasiums_checker_passes_and_a_copy_goes_on_alike(env_id):
    check_env(env := make_text(env_id))
    env.reset(seed=0)
    env.step("2")
    copies = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    assert [each.step("1") for each in copies] == [env.step("1")] * 2


@every_game
def test_a_text_agent_is_told_what_the_environment_tells_in_any_batch(env_id):
    def reply_to(text):
        return ("1", "2", "pardon?", "wait until")[len(text) % 4]

    told = []

    def generate(chats):
        told.extend(chat[-1]["content"] for chat in chats)
        return [reply_to(chat[-1]["content"]) for chat in chats]

    result = evaluate(TextAgent(generate, side_by_side=2), env_id, seeds=[1, 2, 3], max_episode_steps=30)
    env, expected, returns, invalid = make_text(env_id, max_episode_steps=30), [], [], 0
    for seed in (1, 2, 3):
        text, total, over = env.reset(seed=seed)[0], 0, False
        while not over:
            expected.append(text)
            text, reward, terminated, truncated, info = env.step(reply_to(text))
            total, over, invalid = total + reward, terminated or truncated, invalid + info["invalid_reply"]
        returns.append(total)
    assert sorted(told) == sorted(expected)
    assert result.returns == pytest.approx(returns)
    assert (result.replies, result.invalid_replies) == (len(expected), invalid)


def moments(task, every):
    """Of random play, each with the batch that is in it."""
    batch, rng = SingleAgentBatch(task), np.random.default_rng(0)
    batch.begin([0])
    for step in range(12 * every):
        if step % every == every - 1:
            yield batch
        batch.step_and_reset(legal_actions(batch.mask, rng))


def sight(batch, teller, state=None, seed=None):
    seen = batch.play(batch.load(batch.get_state() if state is None else state, None if seed is None else [seed]))
    return seen.tobytes(), teller.prompt([], batch.states[0], seen[0], batch.mask[0]).text


def numbers_in(record, path=""):
    """A view of each integer, but for the dice. Of a long array, the first few."""
    for name in set(record.dtype.names) - {"dice"}:
        parts = [record[name]] if record[name].ndim == 1 else record[name].T[:8]
        for part in parts:
            yield from numbers_in(part, f"{path}{name}.") if part.dtype.names else [(path + name, part)]


def cannot_change_alone(name, turn):
    """The best weapons follow from the collection, only an enemy has proofs, and no hero gains HP."""
    needs = {"best": False, "enemy.proofs": "Enemy:" in turn, "battle.units.bonus.hp": "Death's Door" not in turn}
    return not needs.get(name, True)


@pytest.mark.parametrize("env_id", [*OURS, "tests/Standoff-v0"])
def test_enough_any_change_of_state_that_shows_in_the_observation_shows_in_the_turn(env_id):
    task, shown = Task.of(env_id).at(0), set()
    teller, other = Teller(task), SingleAgentBatch(task)
    for batch in list(map(copy.deepcopy, moments(task, 11)))[::3]:
        before, state = sight(batch, teller), batch.get_state()
        for name, number in numbers_in(state["state"]):
            if cannot_change_alone(name, before[1]):
                continue
            number += (change := 10 if name == "tick" else 1)  # A step of the arena.
            try:
                after = sight(other, teller, state)
            except QuestGymError:  # No game can be in that state.
                after = before
            number -= change
            if after[0] != before[0]:
                shown.add(name)
                assert after[1] != before[1], name
    assert shown


def changed_tables(table):
    """With one figure higher, in turn."""
    for key, value in table.items() if isinstance(table, dict) else enumerate(table):
        if isinstance(value, dict | list | tuple):
            changes = changed_tables(value)
        else:
            changes = [((), not value if isinstance(value, bool) else value + 1)] if not isinstance(value, str) else []
        for path, new in changes:
            whole = dict(table) if isinstance(table, dict) else list(table)
            whole[key] = new
            yield (key, *path), whole


@pytest.mark.parametrize(
    "name", ["DarkestCombatDuel-v0", "DungeonEscape-v0", "CrashLoyal-v1", "DarkestExpeditionRecall-v0"]
)
def test_enough_the_instructions_give_every_figure_that_is_in_play(name):
    """What they leave out is in the first turn, or is not seen by the numeric player either."""
    base = make_text(name)
    table, said, untold = as_table(base.scenario), (base.instructions, base.reset(seed=0)[0]), set()
    prizes = (key for door in table.get("doors", {}).values() for key in door["prizes"])
    in_play = set(prizes) if "doors" in table else {*table.get("heroes", ()), *table.get("monsters", ())}
    for path, scenario in changed_tables(table):
        if path[0] in ("classes", "prizes") and path[1] not in in_play:
            continue
        try:
            env = make_text(name, scenario=scenario)
        except QuestGymError:
            continue
        if (env.instructions, env.reset(seed=0)[0]) == said:
            untold.add(path)
    assert {path for path in untold if path[-1] not in ("size", "slot")} <= {("units", "giant", "sight")}


@every_id
def test_no_more_a_turn_is_the_same_whatever_is_hidden(env_id):
    teller = Teller(task := Task.of(env_id).at(0))
    other = SingleAgentBatch(task)
    for batch in moments(task, 3):
        assert len({sight(other, teller, batch.get_state(), seed)[1] for seed in range(6)}) == 1


def test_no_more_an_enemys_immunity_is_told_only_once_a_blow_has_shown_it():
    env, texts = make_text("DungeonEscape-v0"), set()
    text = env.reset(seed=0)[0]
    while "Enemy:" not in text:
        text = env.step("1")[0]
    state = env.get_state()
    for immunity in range(1, 7):
        state["state"]["enemy"]["immunity"] = immunity
        texts.add(env.set_state(state)[0])
    assert len(texts) == 1


@pytest.mark.parametrize(("name", "forgets"), [("-v0", False), ("Forgetful-v0", True), ("Recall-v0", True)])
def test_no_more_a_forgetful_id_names_a_curios_effect_only_just_after_a_touch(name, forgets):
    env, reminders = make_text(f"DarkestExpedition{name}"), 0
    effects = [each.name for each in env.scenario.curios.effects]
    for seed in range(3):
        info, over = env.reset(seed=seed)[1], False
        while not over:
            move = next((each for each in info["moves"] if each.startswith("Touch")), "1")
            text, _, *ends, info = env.step(move)
            over, is_named = any(ends), any(f"{effect} (" in text for effect in effects)
            assert is_named or move == "1"
            reminders += is_named and move == "1"
    assert (reminders == 0) == forgets


@pytest.mark.parametrize("name", ["DarkestCombatDuel-v0", "DungeonEscapeSmall-v0"])
def test_the_solved_ids_are_short(name):
    env, rng, lengths = make_text(name), np.random.default_rng(0), []
    for seed in range(300):
        text, info = env.reset(seed=seed)
        while info["moves"]:
            lengths.append(len(text))
            text, *_, info = env.step(rng.choice(info["moves"]))
    assert (max(lengths) < 700, len(env.instructions) < 3000) == (True, True), (max(lengths), len(env.instructions))


def test_in_the_arena_a_long_wait_lasts_until_something_falls_or_there_is_more_to_pay_for():
    def told(text):
        return re.search(r"Time (\S+).*\nSouth has (\S+)", text).groups()

    env = make_text("CrashLoyal-v1", opponent="idle", scenario={"extends": "classic", "elixir": {"start": 2}})
    assert env.reset(seed=0)[0].endswith(
        "Your moves:\n1. Wait\n2-31. Archer: ROW, COLUMN\n32. Wait until something happens"
    )
    assert told(env.step("Wait")[0]) == ("0:00.5", "2.16")
    waits = [told(env.step(reply)[0]) for reply in ("32", "wait until", "Wait until something happens")]
    assert waits == [("0:03.0", "3"), ("0:09.0", "5"), ("0:24.0", "10")]
    assert "South drops giant #1 at (3.5, 14.0)" in env.step("Giant: river bank, west bridge")[0]
    assert told(env.step("wait until")[0])[1] == "10"
    assert re.search(r"(falls|dies at .*)\.\n\nTime", env.step("wait until")[0])
    env.set_state(env.get_state())
    assert "<move>your move</move>.\n1. Wait\n2-31. Swordsman: ROW, COLUMN\n" in env.step("?")[0]


def test_in_the_arena_the_second_seat_is_told_what_the_first_would_be():
    told = {}

    def player(name):
        def generate(chats):
            told.setdefault(name, []).append(chats[0])
            return [str(2 + len(told[name]) * 7 % 30)]

        return TextAgent(generate)

    for seat, (agent, opponent) in enumerate([(player(0), player("other")), (player("other"), player(1))]):
        told["other"] = [None] * 3
        evaluate(agent, "arena", 1, opponent=opponent, scenario={"extends": "classic", "seconds": 20})
        assert len(told[seat]) > 3
    for first, second in zip(told[0], told[1], strict=True):  # South's and North's events of one tick come in turn.
        assert first[0] == second[0]
        assert sorted(first[1]["content"].splitlines()) == sorted(second[1]["content"].splitlines())
