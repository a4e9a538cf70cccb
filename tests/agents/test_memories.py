"""A memory belongs to one game and one episode, or the agent is refused."""

import itertools
import random
from collections import defaultdict
from functools import partial
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
import torch

from helpers import CLASSIC, same
from questgym import QuestGymError
from questgym.agents import TextAgent, evaluate, load_agent

RECALL = "questgym/DarkestExpeditionRecall-v0"
calls = 0


def nth(mask, n):
    return int(np.flatnonzero(mask)[n % np.count_nonzero(mask)])


def in_a_global(obs, mask):
    global calls
    calls += 1
    return nth(mask, calls)


def in_a_closure():
    count = 0

    def act(obs, mask):
        nonlocal count
        count += 1
        return nth(mask, count > 30)

    return act


def in_an_argument(seen, obs, mask):
    seen.count += 1
    return nth(mask, seen.count)


class InAnObject:
    def __init__(self):
        self.count = np.zeros(1, int)

    def __call__(self, obs, mask):
        self.count += 1
        return nth(mask, self.count[0])


def play_against(opponent, games=4):
    envs = gym.make_vec(CLASSIC, games, opponent=opponent)
    envs.reset(seed=0)
    return [envs.step(envs.action_masks().argmax(axis=1))[0] for _ in range(40)]


@pytest.mark.parametrize(
    "make",
    [
        lambda: in_a_global,
        lambda: lambda obs, mask: in_a_global(obs, mask),
        in_a_closure,
        InAnObject,
        lambda: lambda obs, mask, count=torch.zeros(1): nth(mask, int(count.add_(1))),  # noqa: B008
        lambda: partial(in_an_argument, SimpleNamespace(count=0)),
        lambda: lambda obs, mask, seen=[]: nth(mask, seen.append(1) or len(seen)),
        lambda: lambda obs, mask, count=itertools.count(): nth(mask, next(count)),  # noqa: B008
    ],
)
def test_a_function_that_counts_its_calls_is_no_opponent_for_several_games(make):
    with pytest.raises(QuestGymError, match="keeps a memory, which the games of a batch would share"):
        play_against(make())
    assert len(play_against(make(), games=1)) == 40


def test_nor_is_it_from_a_file(tmp_path):
    code = "n = 0\ndef act(obs, mask):\n    global n\n    n += 1\n    return mask.nonzero()[0][n % mask.sum()]"
    (tmp_path / "bot.py").write_text(code)
    with pytest.raises(QuestGymError, match="keeps a memory"):
        play_against(tmp_path / "bot.py")


def test_chance_a_log_and_a_cache_are_no_memory():
    log, table, rng = [], defaultdict(int), np.random.default_rng(0)
    first = play_against(lambda obs, mask: nth(mask, 0))
    assert same(play_against(lambda obs, mask: nth(mask, log.append(obs) or 0)), first)
    assert same(play_against(lambda obs, mask: nth(mask, table[obs.tobytes()])), first)
    for draw in (lambda: rng.integers(9), lambda: np.random.randint(9), lambda: random.randrange(9)):
        assert not same(play_against(lambda obs, mask, draw=draw: nth(mask, log.append(1) or draw())), first)
    quiet, logged = (np.random.default_rng(0) for _ in range(2))
    expected = play_against(lambda obs, mask: nth(mask, quiet.integers(9)))
    assert same(play_against(lambda obs, mask: nth(mask, log.append(1) or logged.integers(9))), expected)


def own_loop(agent, env, seeds):
    for seed in seeds:
        (obs, info), ended, total = env.reset(seed=seed), False, 0
        while not ended:
            obs, reward, *ends, info = env.step(agent.act(obs, info["action_mask"]))
            ended, total = any(ends), total + reward
        yield total


@pytest.mark.parametrize("spec", ["pretrained", TextAgent(lambda chats: ["1"] * len(chats))])
def test_an_agent_with_a_memory_refuses_to_act_until_it_is_reset(spec):
    env = gym.make(RECALL)
    (obs, info), agent = env.reset(seed=0), load_agent(spec, env, seed=0)
    with pytest.raises(QuestGymError, match=r"has a memory, so call agent\.reset"):
        agent.act(obs, info["action_mask"], env.unwrapped.get_state())
    agent.reset([0])
    assert info["action_mask"][agent.act(obs, info["action_mask"], env.unwrapped.get_state())]


def test_a_built_in_policy_starts_afresh_with_its_environment():
    returns = list(own_loop(load_agent("scripted", RECALL), gym.make(RECALL), range(30)))
    assert returns == pytest.approx(evaluate("scripted", RECALL, seeds=range(30)).returns)
