import gymnasium as gym
import numpy as np
import pytest

from fit_value import fit_value_network
from helpers import CHAMPION, CLASSIC, DEADLY, open_batch
from questgym.agents import evaluate
from questgym.agents.value_networks import shipped_value_network
from questgym.envs.core.batch.playouts import Playouts, ValueNetwork
from questgym.envs.core.task import Task

every_id_with_one = pytest.mark.parametrize("env_id", [CHAMPION, DEADLY])


def network_of(env_id, **options):
    return shipped_value_network(Task.of(env_id, **options))


@every_id_with_one
def test_it_expects_what_scripted_earns(env_id):
    network, result = network_of(env_id), evaluate("scripted", env_id, 4000)
    paid = (1 - network.win_weight) * result.mean_return + network.win_weight * (2 * result.win_rate - 1)
    assert network.expect(gym.make_vec(env_id, 500).reset(seed=0)[0]).mean() == pytest.approx(paid, abs=0.05)


@every_id_with_one
def test_with_one_the_planner_is_the_same_in_any_batch(env_id):
    first, second = (evaluate("planner:40", env_id, 3, batch_size=size, strict=True) for size in (1, 3))
    assert first.action_counts == second.action_counts != evaluate("scripted", env_id, 3).action_counts


def test_it_is_asked_only_about_its_own_scenario():
    assert network_of(CLASSIC, scenario="champion")
    assert not network_of(CLASSIC)
    assert not network_of(CHAMPION, scenario={"extends": "champion", "classes": {"crusader": {"hp": 40}}})


def test_each_verdict_goes_to_its_own_playout_and_none_to_one_that_has_ended():
    batch, seeds = open_batch(DEADLY, 1), np.arange(30)
    batch.begin([0])
    actions, column = np.flatnonzero(batch.mask[0]), list(batch.game.features).index("hp")
    playouts = Playouts(batch, 0, ValueNetwork(lambda seen: 100 + seen[:, [column]], 0.25))
    together = playouts.returns(0, actions, seeds, 70)
    apart = [[playouts.returns(0, np.array([action]), seeds[[j]], 70).item() for j in seeds] for action in actions]
    assert len(actions) > 1
    assert together.tolist() == apart
    ended = together < 50
    assert 0 < ended.mean() < 1
    earned = Playouts(batch, 0).returns(0, actions, seeds, 70)[ended]
    assert together[ended] == pytest.approx(0.75 * earned + 0.25 * np.sign(earned))


def test_a_short_fit_tells_the_healthy_from_the_dying():
    envs = gym.make_vec(DEADLY, 2)
    seen = envs.reset(seed=0)[0]
    seen[1, envs.feature_names.index("hp")] /= 20
    healthy, dying = fit_value_network(DEADLY, 400_000, 0).logits(seen)
    assert healthy > dying + 0.1
