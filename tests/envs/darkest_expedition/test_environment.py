"""The expedition as an environment, beside combat, and its built-in agents."""

import gymnasium as gym
import numpy as np
import pytest

from helpers import run_python
from questgym import QuestGymError
from questgym.agents import evaluate
from questgym.envs.core.registry import find

CLASSIC, FORGETFUL = "questgym/DarkestExpedition-v0", "questgym/DarkestExpeditionForgetful-v0"


def test_a_battles_actions_keep_their_numbers_and_its_features_their_names():
    combat, expedition = find("combat").game, find("expedition").game
    assert expedition.action_names[: len(combat.action_names)] == combat.action_names
    assert list(expedition.features.items())[: len(combat.features)] == list(combat.features.items())


def test_both_games_play_in_one_process_from_a_warm_cache_in_either_order():
    games = ["DarkestCombatGauntlet-v0", "DarkestExpedition-v0"]
    here = {game: evaluate("scripted", game, 20).returns.tolist() for game in games}
    for order in (games, games[::-1]):
        run_python(f"""
from questgym.agents import evaluate
assert {{game: evaluate("scripted", game, 20).returns.tolist() for game in {order}}} == {here}
""")


def test_the_splits_share_no_party_and_hold_them_all():
    def parties(split):
        envs = gym.make_vec(CLASSIC, 8000, scenario={"extends": "classic", "split": split})
        envs.reset(seed=0)
        return set(map(tuple, envs.get_state()["state"]["battle"]["units"]["kind"][:, :4].tolist()))

    train, test = parties("train"), parties("test")
    assert (train & test, train | test) == (set(), parties("all"))
    assert len(train) / len(test) == pytest.approx(4, abs=0.1)


def test_random_and_scripted_score_within_their_bands_without_an_illegal_action():
    assert 0.05 < evaluate("random", CLASSIC, 1000, strict=True).mean_return < 0.15
    assert 0.35 < evaluate("scripted", CLASSIC, 1000, strict=True).mean_return < 0.55


def test_scripted_remembers_all_that_classic_would_tell_it():
    assert np.array_equal(*(evaluate("scripted", env_id, 300).returns for env_id in (CLASSIC, FORGETFUL)))


def test_an_unknown_prize_is_named():
    with pytest.raises(QuestGymError, match=r"doors\.easy\.prizes: .*'firewod'.*firewood"):
        gym.make(CLASSIC, scenario={"extends": "classic", "doors": {"easy": {"prizes": ["firewod"]}}})
