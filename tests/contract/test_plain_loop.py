"""A score is what the plain loop gives: one environment, episode after episode, agent and opponent reset before each.

The loop here is PettingZoo's, in which the test calls both sides itself. Every other way of playing must agree with it.
"""

import json
import zlib
from pathlib import Path

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest

from helpers import TESTS
from questgym import QuestGymError
from questgym.agents import Agent, compare, evaluate, load_agent, review
from questgym.envs.core.batch.seeds import expand_seed, scramble
from questgym.train import make_sb3_env

SEEDS = expand_seed(0, 5)
TURNS, AT_ONCE = "questgym/DarkestCombatDuel-v0", "tests/Standoff-v0"


def nth_legal(mask, n):
    legal = np.flatnonzero(mask)
    return int(legal[n % len(legal)])


def rows(choose, mask, *memories):
    return choose(mask, *memories) if np.ndim(mask) == 1 else np.array(list(map(choose, mask, *memories)))


def stateless_function():
    return lambda obs, mask: nth_legal(mask, zlib.crc32(obs.tobytes()))


def remembering_function():
    """Nothing resets it, so each episode depends on all that came before."""
    seen = []
    return lambda obs, mask: seen.append(obs) or nth_legal(mask, len(seen) // 3)


class Stateless(Agent):
    def act(self, obs, mask, state=None):
        return rows(lambda mask, obs: nth_legal(mask, zlib.crc32(obs.tobytes())), mask, obs)


class CountsItsCalls(Agent):
    """As the first releases had an agent with a memory written."""

    def reset(self, seeds):
        self.moves = np.array(seeds) % 7

    def act(self, obs, mask, state=None):
        self.moves += 1
        return rows(nth_legal, mask, self.moves.reshape(np.shape(mask)[:-1]))


class ToldOfStarts(Agent):
    moves = 0

    def act(self, obs, mask, state=None, episode_start=None):
        self.moves = np.where(episode_start, 0, self.moves) + 1
        return rows(nth_legal, mask, self.moves)


class ToldOfStartsAndTurns(Agent):
    moves = 0

    def act(self, obs, mask, state=None, *, episode_start, active):
        self.moves = np.where(episode_start, 0, self.moves) + active
        return rows(nth_legal, mask, self.moves)


class RecurrentModel:
    def predict(self, obs, state=None, episode_start=None, deterministic=False, action_masks=None):
        moves = (0 if state is None else state[0][0]) * ~episode_start + 1
        return rows(nth_legal, action_masks, moves), (moves[None],)


KINDS = [stateless_function, Stateless, CountsItsCalls, ToldOfStarts, ToldOfStartsAndTurns, RecurrentModel]
OURS = [lambda env_id: load_agent("random", env_id), lambda env_id: load_agent("planner:4", env_id)]
NETWORKS = {"network": "pretrained", "recurrent network": TESTS / "samples" / "run-3-memory"}
with_any_game = pytest.mark.parametrize("env_id", [TURNS, AT_ONCE])


def make(kind, env_id):
    if kind in OURS:
        return kind(env_id)
    return load_agent(NETWORKS[kind], env_id, deterministic=False) if kind in NETWORKS else kind()


def by_hand(thing, env_id):
    """Its `reset(seed)` and its `act(obs, mask, is_first, state)`, as a user would call them."""
    if isinstance(thing, RecurrentModel):
        thing = load_agent(thing, env_id)

    def act(obs, mask, is_first, state):
        if isinstance(thing, ToldOfStarts):
            return thing.act(obs, mask, episode_start=is_first)
        if isinstance(thing, ToldOfStartsAndTurns):
            return thing.act(obs, mask, episode_start=is_first, active=True)
        return thing.act(obs, mask, state) if isinstance(thing, Agent) else thing(obs, mask)

    return (lambda seed: thing.reset([seed])) if isinstance(thing, Agent) else (lambda seed: None), act


def plain_loop(agent, opponent, env_id, seeds=SEEDS):
    """Each episode's return and length."""
    env, sides, results = pettingzoo.make("aec", env_id), [by_hand(each, env_id) for each in (agent, opponent)], []
    for seed in seeds:
        env.reset(seed=seed)
        sides[0][0](seed)
        sides[1][0](int(scramble(np.array([seed]), 2**62)[0]))
        moves, earned = [0, 0], 0.0
        while not any(env.last()[2:4]):
            seat, seen = env.possible_agents.index(env.agent_selection), env.last()[0]
            env.step(sides[seat][1](seen["observation"], seen["action_mask"], moves[seat] == 0, env.get_state()))
            moves[seat] += 1
            earned += env.rewards[env.possible_agents[0]]
        results.append((round(earned, 6), moves[0]))
    return results


def episodes_of(result):
    return list(zip(result.returns.round(6).tolist(), result.lengths.tolist(), strict=True))


@with_any_game
@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize("kind", [*KINDS, remembering_function, OURS[0], *NETWORKS])
def test_evaluate_and_compare(env_id, seat, kind):
    if kind in NETWORKS and env_id != TURNS:
        kind = OURS[0]

    def sides():
        return [make(kind, env_id), Stateless()][:: 1 - 2 * seat]

    expected = plain_loop(*sides(), env_id)
    assert len(set(expected)) > 1 or env_id == AT_ONCE  # There, two alike always draw.
    for size in (1, 2, 1024):
        agent, opponent = sides()
        assert episodes_of(evaluate(agent, env_id, seeds=SEEDS, opponent=opponent, batch_size=size)) == expected
    agent, opponent = sides()
    assert episodes_of(compare({"it": agent}, env_id, seeds=SEEDS, opponent=opponent).results["it"]) == expected


@with_any_game
@pytest.mark.parametrize("kind", [CountsItsCalls, ToldOfStarts, RecurrentModel, OURS[0]])
def test_one_object_on_both_seats_has_a_memory_for_each(env_id, kind):
    both = make(kind, env_id)
    result = evaluate(both, env_id, seeds=SEEDS, opponent=both)
    assert episodes_of(result) == plain_loop(make(kind, env_id), make(kind, env_id), env_id)


def seeds_from(seed, env_id):
    """Of the episodes that follow one another from it."""
    env = gym.make(env_id).unwrapped
    env.reset(seed=seed)
    while True:
        yield int(env.get_state()["seed"])
        env.reset()


def episodes_in(env, form, count):
    """The first `count` episodes of each game, with `Stateless` in the first seat, and the seed of each."""
    seeds, player, is_single = SEEDS[:1] if form == "single" else SEEDS[:3], Stateless(), form == "single"
    if form == "sb3":
        env.seed(seeds)
    obs = env.reset() if form == "sb3" else env.reset(seed=seeds[0] if is_single else seeds)[0]
    played, totals = [{} for _ in seeds], np.zeros((len(seeds), 2))
    is_waiting, keys = np.zeros(len(seeds), bool), [seeds_from(each, env.unwrapped.task.env_id) for each in seeds]
    while min(map(len, played)) < count:
        obs, rewards, *flags, _ = env.step(player.act(obs, env.unwrapped.action_masks()))
        totals += np.c_[rewards, ~is_waiting]
        ended = np.atleast_1d(np.any(flags, axis=0))
        for row in np.flatnonzero(ended):
            played[row][next(keys[row])], totals[row] = (pytest.approx(totals[row, 0], abs=1e-5), totals[row, 1]), 0
        is_waiting = ended & (form == "NextStep")
        obs = env.reset()[0] if is_single and ended[0] else obs
    return {seed: episode for each in played for seed, episode in each.items()}


@with_any_game
@pytest.mark.parametrize("form", ["single", "NextStep", "SameStep", "sb3"])
@pytest.mark.parametrize("kind", [*KINDS, OURS[0], "recurrent network"])
def test_the_opponent_of_an_environment_is_reset_before_every_episode(env_id, form, kind):
    kind = OURS[1] if kind in NETWORKS and env_id != TURNS else kind
    opponent = make(kind, env_id)
    if form in ("single", "sb3"):
        env = gym.make(env_id, opponent=opponent) if form == "single" else make_sb3_env(env_id, 3, opponent=opponent)
    else:
        env = gym.make_vec(env_id, 3, opponent=opponent, autoreset_mode=form)
    played = episodes_in(env, form, 3)
    assert plain_loop(Stateless(), make(kind, env_id), env_id, list(played)) == list(played.values())


@pytest.mark.parametrize("kind", [CountsItsCalls, ToldOfStarts, RecurrentModel])
def test_a_review(kind):
    [(earned, steps)] = plain_loop(kind(), CountsItsCalls(), TURNS, [3])
    story = review(kind(), TURNS, 3, opponent=CountsItsCalls())
    assert (story.episode_return, len(story.decisions)) == (pytest.approx(earned), steps)


def test_the_commands(command):
    Path("bots.py").write_text(f"{Path(__file__).read_text()}\nremembers = remembering_function()")
    names = {"remembers": remembering_function, "CountsItsCalls": CountsItsCalls, "ToldOfStarts": ToldOfStarts}
    flags = "--opponent", "bots.py:CountsItsCalls", "--episodes", len(SEEDS), "--json", "a.json", "--per-episode"
    expected = {name: plain_loop(kind(), CountsItsCalls(), TURNS) for name, kind in names.items()}
    for line in (["evaluate"], ["evaluate", "--jobs", 2], ["tournament"]):
        assert command(*line, TURNS, *(f"bots.py:{name}" for name in names), *flags)[0] == 0
        assert expected == {
            each["agent"].partition(":")[2]: list(zip(np.round(each["returns"], 6), each["lengths"], strict=True))
            for each in json.loads(Path("a.json").read_text())["results"]
        }


def test_an_agent_that_is_told_of_starts_and_turns_is_never_copied():
    agent = ToldOfStartsAndTurns()
    episodes_in(gym.make_vec(TURNS, 3, opponent=agent), "NextStep", 2)
    assert agent.moves.shape == (3,)


def test_an_opponent_that_needs_a_copy_for_each_game_and_has_none_says_what_to_do():
    agent = CountsItsCalls()
    agent.log = (line for line in ())
    with pytest.raises(QuestGymError, match=r"cannot be copied.*take episode_start"):
        gym.make_vec(TURNS, 2, opponent=agent)
