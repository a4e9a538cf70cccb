"""`benchmarks/lookahead.py`, which trains the network that ships for `champion`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import lookahead
from dense import Inputs
from helpers import CHAMPION
from lookahead import Games, Move, actor_loss, critic_targets
from questgym.agents import evaluate
from questgym.agents.loading import runs
from questgym.agents.network import ACTIVATIONS, dense

DEADLY = "questgym/DungeonEscapeDeadly-v0"


@pytest.fixture
def train(tmp_path, monkeypatch):
    """In small updates, and leaving torch as it was."""
    small = replace(lookahead.SETTINGS, games=64, steps_per_update=16, batch_size=256, validation_episodes=200)
    monkeypatch.setattr(lookahead, "SETTINGS", small)
    monkeypatch.chdir(tmp_path)
    threads = torch.get_num_threads()

    def run(name, steps, env_id=CHAMPION):
        lookahead.main([env_id, str(steps), name])
        return Path(name)

    yield run
    torch.set_num_threads(threads)
    torch.set_flush_denormal(False)


def test_a_network_on_the_varying_features_is_the_same_on_whole_observations():
    sample = np.random.default_rng(0).normal(3, 2, (50, 6)).astype(np.float32)
    sample[:, [1, 4]] = 7
    inputs = Inputs(sample)
    network = inputs.network([5, 4, 3])
    assert inputs(sample).shape == (50, 4)
    whole = dense(ACTIVATIONS["relu"], inputs.tensors(network), "layers", sample)[1]
    assert whole == pytest.approx(network(inputs(sample)).detach().numpy(), abs=1e-5)


def test_each_copy_shows_what_its_action_leads_to():
    games, dice = Games(DEADLY, 20), np.random.default_rng(0)
    for _ in range(30):
        rows, actions = np.nonzero(games.batch.mask)
        seen, reports = games.look_ahead()
        chosen = [dice.choice(np.flatnonzero(rows == row)) for row in range(20)]
        ended, won = games.play(actions[chosen])
        assert (seen[chosen] == games.seen)[~ended].all()
        assert (reports["terminated"][chosen].tolist(), reports["success"][chosen].tolist()) == (list(ended), list(won))
    assert len(rows) > 20


def test_in_a_copy_the_opponent_has_yet_to_reply():
    games = Games(CHAMPION, 50)
    acting = [list(games.batch.game.features).index(f"enemy_{rank}_acting") for rank in (1, 2, 3, 4)]
    assert games.look_ahead()[0][:, acting].any()
    assert not games.seen[:, acting].any()


def test_the_critics_targets_stop_at_an_ending_and_forgive_straying():
    played, favourite = torch.tensor([0.5, 0.2, 0.6, 0.3, 0.4]), torch.tensor([0.5, 0.7, 0.6, 0.3, 0.4])
    ended = torch.tensor([False, False, True, True, False])
    moves = Move(None, None, None, None, played, favourite, ended, torch.tensor([False, False, True, False, False]))
    second = 0.9 * (0.6 + 0.5 * (1 - 0.6))
    assert critic_targets(moves, 0.9, 0.5).tolist() == pytest.approx(
        [0.9 * (0.7 + 0.5 * (second - 0.2)), second, 1, 0, 0.4]
    )


def test_the_actor_need_only_match_the_differences_between_legal_actions():
    legal, chances = (
        torch.tensor([[True, False, True]]),
        torch.tensor([[0.5, 0, 0.5 + 2 * lookahead.SETTINGS.temperature]]),
    )
    assert actor_loss(torch.tensor([[7.0, 99, 9]]), legal, chances) == pytest.approx(0, abs=1e-6)
    assert actor_loss(torch.tensor([[7.0, 99, 7]]), legal, chances) == pytest.approx(1, abs=1e-3)


def test_a_short_run_learns(train):
    folder = train("run", 200_000)
    assert evaluate(folder, CHAMPION, 200).win_rate > 0.3  # random wins 2.5%.
    assert runs.read_curve(folder)[-1].validation_win_rate > 0.3


def test_the_same_steps_give_the_same_weights(train):
    first, second = (train(name, 2048) / runs.BEST for name in ("first", "second"))
    assert first.read_bytes() == second.read_bytes()


def test_a_game_without_turns_and_a_used_folder_are_refused(train):
    with pytest.raises(SystemExit, match="not played in turns"):
        train("run", 1024, "arena")
    weights = (train("run", 1024) / runs.BEST).read_bytes()
    with pytest.raises(SystemExit, match="run"):
        train("run", 2048)
    assert Path("run", runs.BEST).read_bytes() == weights


def test_its_run_cannot_be_resumed_by_ppo_but_can_be_started_from(train, command):
    options = "train", "combat", "--steps", 512, "--ppo", "games=16", "--ppo", "validation_episodes=8"
    status, _, err = command(*options, "--resume", "--out", train("run", 1024))
    assert (status, err.count("\n"), "trained by 'lookahead'" in err, "--start" in err) == (2, 1, True, True)
    assert command(*options, "--start", "run")[::2] == (0, "")
