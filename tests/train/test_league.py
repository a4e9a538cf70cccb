import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from helpers import CHAMPION, SMALL, TESTS, Page, make_learner
from questgym import QuestGymError
from questgym.agents import evaluate, load_agent
from questgym.agents.loading import runs
from questgym.agents.weights import read_tensors
from questgym.envs.core.batch.actor import Turn
from questgym.envs.core.registry import find
from questgym.envs.core.task import Task
from questgym.train import load_run, train
from questgym.train.games import Games
from questgym.train.league.lineup import LeagueOpponent
from questgym.train.league.members import BUILT_IN, VERSION, League, Pairing
from questgym.train.league.styles import style_of
from questgym.train.self_play import SelfPlayBatch
from sandpit import HARMLESS

UPDATE, STANDOFF, ARENA = 256, "tests/Standoff-v0", "questgym/CrashLoyal-v1"
QUICK = SMALL | {
    "updates_per_version": 1,
    "pool_size": 3,
    "validations": 1,
}


def members_of(folder):
    return read_tensors(Path(folder, runs.CHECKPOINT), "checkpoint", 3)[1]["league"]["members"]


@pytest.mark.parametrize("env_id", [CHAMPION, "questgym/CrashLoyal-v1", "tests/Standoff-v0"])
@pytest.mark.parametrize("learner", ["native", "sb3"])
def test_self_play_takes_both_seats_against_a_pool_of_past_versions(tmp_path, monkeypatch, env_id, learner):
    opened, real = [], Games.open
    monkeypatch.setattr(Games, "open", lambda *given, **more: opened.append(real(*given, **more)) or opened[-1])
    settings = QUICK | ({"self_play": 0} if learner == "native" else {})
    train(env_id, opponent="Self", steps=5 * UPDATE, settings=settings, learner=learner, out=tmp_path)
    assert [[(batch.seat, batch.size) for batch in batches] for batches in opened] == [[(0, 8), (1, 8)]]
    assert [kind for kind, *_ in members_of(tmp_path).values()] == [VERSION] * 3
    assert evaluate("random", env_id, 2, opponent=tmp_path, strict=True).episodes == 2


@pytest.mark.parametrize(("share", "sizes"), [(1, [8, 8]), (0.5, [4, 4, 4, 4]), (0.2, [7, 7, 2])])
def test_with_self_play_the_learner_has_both_seats_of_that_share_of_the_games(share, sizes):
    options = {"opponent": "self", "max_episode_steps": 5}
    with make_learner("native", ARENA, options, self_play=share, threads=2) as learner:
        assert [batch.rows for batch in learner.batches] == sizes
        update = learner.iterate(0.01, False)
        assert (update.steps, len(update.finished)) == (UPDATE, 8 * (UPDATE // 16 // 5))  # Half are first seats.
        south, north = learner.observations[-1][:2]
    features = list(learner.game.features)
    assert south[features.index("own_elixir")] == north[features.index("enemy_elixir")]


def test_built_in_agents_open_half_the_games_and_meanwhile_the_learner_has_no_choice():
    batch, steps = SelfPlayBatch(Task.of(ARENA, HARMLESS, max_episode_steps=60), 400, 40), []
    seen, elixir = batch.begin(range(800)), list(find(ARENA).game.features).index("own_elixir")
    for _ in range(120):  # It only ever waits.
        steps.append((batch.mask.sum(axis=1) == 1, seen[:, elixir].copy()))
        assert (batch.mask[:, 0] == 1).all()
        batch.step_and_reset(np.zeros(800, np.int64), seen)
    is_forced, elixirs = (np.reshape(each, (2, 60, 400, 2)) for each in zip(*steps, strict=True))
    is_opened = is_forced[:, 0].all(axis=-1)
    assert is_opened.mean() == pytest.approx(0.5, abs=0.06)
    assert (is_opened[0] != is_opened[1]).any()
    has_spent = np.diff(elixirs, axis=1) < 0
    assert has_spent.any(axis=(1, 3))[is_opened].mean() > 0.6
    assert not has_spent.any(axis=(1, 3))[~is_opened].any()
    assert not has_spent[:, 40:].any()


def test_the_arenas_preset_suits_the_learner_the_opponent_and_the_start():
    cases = {}, {"learner": "SB3"}, {"opponent": "veteran"}, {"opponent": "pretrained"}
    cases += (cases[-1] | {"start": "pretrained"},)
    runs = [train(ARENA, steps=1, settings=QUICK, max_episode_steps=5, **given) for given in cases]
    assert [run.task.opponent for run in runs] == ["self", "league", "veteran", "pretrained", "pretrained"]
    assert len({run.settings["learning_rate"] for run in runs}) == len(cases)


def test_a_league_of_an_earlier_release_goes_on_with_its_exploiters_as_past_versions(tmp_path):
    folder = shutil.copytree(TESTS / "samples" / "run-3-league", tmp_path / "run")
    exploiters = [name for name, (kind, *_) in members_of(folder).items() if kind == "exploiter"]
    train(CHAMPION, resume=True, out=folder)
    assert {members_of(folder)[name][0] for name in exploiters} == {VERSION}


def test_the_magnet_trails_the_weights_and_a_run_goes_on_with_it(tmp_path):
    with make_learner("native", ARENA, {"opponent": "self"}) as learner:
        first = learner.parameters.flat.copy()
        learner.iterate(0.01, False)
        assert learner.magnet.copy.flat - first == pytest.approx(0.01 * (learner.parameters.flat - first), abs=1e-6)
    train(ARENA, opponent="self", steps=2 * UPDATE, settings=QUICK, out=tmp_path)
    before = read_tensors(tmp_path / runs.CHECKPOINT, "checkpoint", 3)[0]["magnet/weights"].copy()
    train(ARENA, resume=True, out=tmp_path)
    assert np.array_equal(read_tensors(tmp_path / runs.CHECKPOINT, "checkpoint", 3)[0]["magnet/weights"], before)


@pytest.mark.parametrize(("env_id", "opponent"), [(ARENA, "veteran"), (CHAMPION, "self")])
def test_self_play_is_refused_where_it_cannot_be_played(env_id, opponent):
    with pytest.raises(QuestGymError, match="self_play needs"):
        train(env_id, opponent=opponent, steps=1, settings={"self_play": 0.5})


@pytest.mark.parametrize(("opponent", "share"), [("self", 0), ("league", 0), ("self", 1)])
def test_it_learns(opponent, share):
    settings = {
        "self_play": share,
        "updates_per_version": 2,
        "shaping": 1,
    }
    run = train(STANDOFF, opponent=opponent, steps=200_000, settings=settings)
    assert evaluate(run.agent, STANDOFF, 400, deterministic=True).mean_return > 0.3


@pytest.mark.parametrize(("env_id", "learner"), [(ARENA, "native"), (CHAMPION, "native"), (STANDOFF, "sb3")])
def test_a_league_has_every_kind_resumes_and_shows_its_cross_play(command, env_id, learner):
    train(env_id, steps=3 * UPDATE, settings=QUICK, learner=learner, out="run", max_episode_steps=20, opponent="league")
    before, policies = members_of("run"), list(find(env_id).game.policies)
    assert Counter(kind for kind, *_ in before.values()) == {BUILT_IN: len(policies), VERSION: 3}
    assert any(losses != [0.5, 0.5] for _, losses, _ in before.values())
    train(env_id, resume=True, out="run")
    assert members_of("run") == before
    run = train(env_id, resume=True, steps=5 * UPDATE, out="run")
    assert {*run.cross_play.names} > {"trained", *policies}
    assert "version" in run._repr_html_()
    if env_id == STANDOFF:
        command("evaluate", env_id, "run", "--episodes", 2, "--report", "r.html")
        assert "The league of run" in Page("r.html").text


def test_a_seed_gives_the_same_league_on_two_threads(tmp_path):
    for name in "ab":
        train(
            STANDOFF,
            opponent="league",
            steps=12 * UPDATE,
            settings=QUICK,
            out=tmp_path / name,
        )
    for file in (runs.LAST, runs.CROSS_PLAY):
        assert (tmp_path / "a" / file).read_bytes() == (tmp_path / "b" / file).read_bytes()


def test_the_hardest_members_and_seeds_are_met_most_often_and_the_easiest_leaves():
    league, network = League(find(ARENA).game, 2, with_built_ins=True), load_agent("pretrained", ARENA).actor.network
    for _ in range(2):
        league.add(network)
    for member in league.members:
        for _ in range(300):
            league.record(0, Pairing(member, 7), won=member.name not in ("blind", "version 1"))
    drawn = league.draw(0, 2000, np.random.default_rng(0))
    counts = Counter(each.member.name for each in drawn)
    assert (counts["blind"] > 8 * counts["scripted"] > 0, counts["version 1"] > 8 * counts["version 2"] > 0) == (
        True,
        True,
    )
    assert np.mean([each.seed == 7 for each in drawn if each.member.name == "blind"]) == pytest.approx(0.6, abs=0.06)
    league.add(network)
    assert [each.name for each in league.hardest()] == ["version 1", "version 3"]


def test_a_style_likes_like_actions_together_and_follows_from_its_seed():
    game = find(ARENA).game
    styles = np.array([style_of(seed, game, 2) for seed in range(2000)])
    alike = np.corrcoef(styles.T)[game.action_names.index("archer_row_1_column_1")]
    others = "archer_row_1_column_2", "archer_row_2_column_2", "giant_row_2_column_2", "wait"
    assert alike[[game.action_names.index(name) for name in others]] == pytest.approx(
        [3 / 5, 2 / 5, 1 / 5, 0], abs=0.08
    )
    assert np.array_equal(style_of(7, game, 2), styles[7])


@pytest.mark.parametrize(("strength", "low", "high"), [(0, 0, 0.05), (20, 0.4, 0.95)])
def test_a_version_keeps_its_style_for_a_match_and_brings_a_winning_one_back(strength, low, high):
    entry, count = find(ARENA), 200
    league = League(entry.game, 1, with_built_ins=False, styles=strength)
    league.add(load_agent("pretrained", ARENA).actor.network.map(lambda name, tensor: 0 * tensor))
    opponent, everyone = LeagueOpponent(entry, league, 0).for_games(count, False), np.ones(count, bool)
    seen, masks = np.zeros((count, len(entry.game.features)), np.float32), np.ones((count, 91), np.int8)

    def play(seeds):
        turns = (Turn(seen, masks, everyone & (t == 0), everyone, seeds, np.full(count, t)) for t in range(2))
        return [opponent.act(turn) for turn in turns]

    first, second = play(np.arange(count))
    assert low < np.mean(first == second) < high
    winner = np.flatnonzero(first == second)[0]
    opponent.finish(everyone, np.arange(count) != winner)
    opponent.hand_in()
    assert low < np.mean(play(count + np.arange(count))[0] == first[winner]) < high


def test_weights_of_format_2_say_that_they_sample():
    sample = TESTS / "samples" / "run-2-league"
    plays = [evaluate(sample, CHAMPION, 20, deterministic=each).action_counts for each in (None, False, True)]
    assert plays[0] == plays[1] != plays[2]


@pytest.mark.parametrize("damage", [{"wins": [[None]]}, {"names": 3}, {"matches": "many"}, {"more": 1}])
def test_damaged_cross_play_is_named(tmp_path, damage):
    path = shutil.copytree(TESTS / "samples" / "run-2-league", tmp_path / "run") / runs.CROSS_PLAY
    path.write_text(json.dumps(json.loads(path.read_text()) | damage))
    with pytest.raises(QuestGymError, match="cross-play"):
        load_run(path.parent)
