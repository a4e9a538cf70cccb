import copy
import json
import os
import pickle
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from helpers import TESTS
from questgym import QuestGymError
from questgym.agents import evaluate, solve
from questgym.train import benchmark, load_scorecard, make_sb3_env
from questgym.train.suite import bootstrap
from questgym.train.suite.scorecard import shipped_cards
from questgym.train.suite.tasks import BUDGETS, SUITE

SAMPLE = TESTS / "samples" / "scorecard-1.json"
one_run = partial(benchmark, tasks="duel", steps=1000, seeds=1)


def play(envs, steps):
    envs.reset(seed=0)
    for _ in range(steps // envs.num_envs):
        envs.step(envs.action_masks().argmax(axis=1))


def scripted(envs, steps, seed):
    return "scripted"


@pytest.mark.parametrize("name", SUITE)
def test_random_play_scores_0(name):
    task = SUITE[name]
    played = evaluate("random", task.env_id, task.episodes // 2, **task.on_split("test").keywords)
    error = played.returns.std() / played.episodes**0.5
    assert played.mean_return == pytest.approx(task.random, abs=4 * error + 1e-3)
    assert task.score(task.random) == 0


@pytest.mark.parametrize("name", ["duel", "small"])
def test_perfect_play_scores_1(name):
    solution = solve(SUITE[name].env_id)
    scores = map(SUITE[name].score, (solution.value_of("random"), solution.value))
    assert list(scores) == pytest.approx([0, 1], abs=1e-4)


def test_a_learner_gets_the_train_split_and_is_scored_on_the_test_split_from_seeds_of_its_own():
    seen = []

    def learn(envs, steps, seed):
        seen.append((envs.spec.id, envs.scenario.split, steps, seed))
        return "scripted"

    card = benchmark(learn, tasks=["questgym/DarkestCombatGauntlet-v0"], steps=1e3, seeds=2)
    assert seen == [("questgym/DarkestCombatGauntlet-v0", "train", 1000, seed) for seed in range(2)]
    held_out = evaluate("scripted", SUITE["gauntlet"].env_id, 4000, seed=2**61 + 1, split="test")
    assert card.scores.shape == (2, 1)
    assert card.scores[0, 0] != card.scores[1, 0] == pytest.approx(SUITE["gauntlet"].score(held_out.mean_return))


def test_every_step_counts_wherever_it_is_taken_and_the_card_records_the_choices():
    def learn(envs, steps, seed):
        play(envs, 64)
        play(copy.deepcopy(envs), 128)
        play(envs.remake(10, shaping=0.5, shaping_discount=0.9), 500)
        (theirs := make_sb3_env(envs, 3)).reset()
        theirs.step(np.zeros(3, int))
        extra.append(evaluate("random", envs, 5).lengths.sum())
        return "scripted"

    extra = []
    [run] = one_run(learn).runs
    assert (run.steps, run.games, run.shaping, run.failure) == (695 + extra[0], 10, 0.5, None)


def swallows_the_refusal(envs, steps, seed):
    with pytest.raises(QuestGymError):
        play(envs, 2 * steps)
    return "scripted"


@pytest.mark.parametrize(
    ("learn", "reason"),
    [
        (lambda envs, steps, seed: play(envs.remake(10), 1100) or "scripted", None),
        (lambda envs, steps, seed: play(envs.remake(10), 1110) or "scripted", "over its budget of 1,000 steps"),
        (lambda envs, steps, seed: play(envs, 10**15), "over its budget"),
        (swallows_the_refusal, "over its budget"),
        (lambda envs, steps, seed: setattr(envs, "opponent", "scripted"), "cannot change its opponent"),
        (lambda envs, steps, seed: envs.remake(scenario="classic"), "cannot change its scenario"),
        (lambda envs, steps, seed: make_sb3_env(envs, opponent="scripted"), "cannot change its opponent"),
        (lambda envs, steps, seed: pickle.dumps(envs), "cannot leave its process"),
        (lambda envs, steps, seed: None, "neither an Agent"),
        (lambda envs, steps, seed: exit(2), "SystemExit"),
        (lambda envs, steps, seed: lambda obs, mask: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_run_that_fails_scores_as_random_and_says_why(learn, reason):
    card = one_run(learn)
    assert (card.iqm > 0.5) if reason is None else (card.iqm == 0 and reason in str(card))


def test_our_own_learners_go_through_the_same_door():
    for name, task, least in (("native", "duel", 0.1), ("sb3", "duel", 0.1), ("native", "arena", 0)):
        [run] = benchmark(name, tasks=task, steps=65_536, seeds=1).runs
        assert (run.failure, run.score >= least, 65_536 <= run.steps < 66_000) == (None, True, True)


def test_a_process_that_dies_fails_its_run_alone(command):
    Path("mine.py").write_text(
        "import os\ndef learn(envs, steps, seed):\n    return 'scripted' if seed else os._exit(1)"
    )
    status, out, _ = command("benchmark", "mine.py", "--task", "duel", "--steps", 9, "--jobs", 2, "--json", "a.json")
    [card] = json.loads(Path("a.json").read_text())["results"]
    assert (status, [run.get("failure") for run in card["runs"]]) == (0, ["its process died", None, None])
    assert card["scores"] == load_scorecard("runs/benchmark-1/mine").scores.tolist()
    assert "mine scores as random on 1 run of duel: its process died." in out
    assert out.endswith(command("benchmark", "runs/benchmark-1")[1] + "JSON:   a.json\n")


def test_it_keeps_what_it_finished_and_goes_on_only_with_the_same_learner(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    calls, rate = [], 0.1

    def learn(envs, steps, seed):
        calls.append(seed)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return "scripted" if rate else None

    with pytest.raises(KeyboardInterrupt):
        one_run(learn, seeds=3)
    [kept] = Path("runs").iterdir()
    with pytest.raises(QuestGymError, match="lacks 2 of its runs"):
        load_scorecard(kept)
    card = one_run(learn, seeds=3, out=kept)
    assert (calls, card.scores.tolist()) == ([0, 1, 1, 2], one_run(scripted, seeds=3).scores.tolist())
    assert (len(one_run(learn, out=kept).runs), load_scorecard(kept)) == (1, card)
    with pytest.raises(QuestGymError, match="another budget"):
        one_run(learn, out=kept, steps=5)
    rate = 0.2
    with pytest.raises(QuestGymError, match="another version of that learner"):
        one_run(learn, out=kept)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"learn": "nativ"}, "did you mean 'native'"),
        ({"learn": len}, r"learn\(envs, steps, seed\)"),
        ({"tasks": ["duell"]}, "did you mean 'duel'"),
        ({"tasks": []}, "empty"),
        ({"budget": 1e6}, "unknown budget"),
        ({"seeds": 0}, "seeds must"),
        ({"out": os.devnull + "/a"}, "cannot write"),
    ],
)
def test_bad_input_is_refused_before_any_run(given, message):
    with pytest.raises(QuestGymError, match=message):
        one_run(**{"learn": scripted} | given)


def test_the_statistics_are_rliables():
    from rliable import library, metrics

    rng = np.random.default_rng(0)
    ours, theirs = rng.normal(0.5, 0.2, (2, 10, 9)).round(1) + rng.random(9).round(1)
    assert bootstrap.iqm(ours) == pytest.approx(metrics.aggregate_iqm(ours))
    assert bootstrap.probability_of_improvement(ours, theirs[:7]) == pytest.approx(
        metrics.probability_of_improvement(ours, theirs[:7])
    )
    np.random.seed(0)
    _, ends = library.get_interval_estimates({"a": ours}, lambda it: np.array([metrics.aggregate_iqm(it)]), reps=2000)
    assert bootstrap.percentiles(bootstrap.iqm, ours) == pytest.approx(tuple(ends["a"].ravel()), abs=0.006)


@pytest.mark.parametrize("tasks", [1, 9])
def test_the_interval_of_three_runs_covers_the_truth(tasks, monkeypatch):
    monkeypatch.setattr(bootstrap, "RESAMPLES", 200)
    rng = np.random.default_rng(0)
    draw = partial(rng.normal, np.linspace(0.5, 1, tasks), rng.uniform(0.02, 0.2, tasks))
    truth = bootstrap.iqm(draw((20_000, tasks)))
    intervals = np.array([bootstrap.interval(bootstrap.iqm, draw((3, tasks))) for _ in range(300)])
    assert np.mean((intervals[:, 0] < truth) & (truth < intervals[:, 1])) > 0.91


def test_a_card_of_format_1_opens_and_stands_only_beside_its_like():
    card = load_scorecard(SAMPLE)
    assert (card.tasks, card.scores.shape, card.probability_of_improvement(card)) == (("duel", "small"), (2, 2), 0.5)
    for change in ({"steps": 7}, {"suite": 2}):
        with pytest.raises(QuestGymError, match="different budgets or suites"):
            card.probability_of_improvement(replace(card, **change))


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"format": 2}', '{"format": 1, "steps": "many"}', "[" * 10**5])
def test_a_damaged_card_is_named(tmp_path, text):
    (tmp_path / "scorecard.json").write_text(text)
    with pytest.raises(QuestGymError, match=r"scorecard\.json"):
        load_scorecard(tmp_path)


def test_the_shipped_cards_are_whole_and_stand_beside_a_users():
    cards = shipped_cards()
    assert {(card.tasks, card.seeds, card.steps in BUDGETS.values()) for card in cards} == {(tuple(SUITE), 3, True)}
    runs = [run for card in cards for run in card.runs]
    assert [run.score for run in runs] == pytest.approx([SUITE[it.task].score(it.mean_return) for it in runs], abs=1e-5)
    text = str(benchmark(lambda envs, steps, seed: "random", tasks=["duel", "small"], seeds=2, name="mine"))
    assert all(name in text for name in ("mine", "native (shipped)", "sb3 (shipped)"))
