import copy
import errno
import json
import os
import pickle
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from helpers import ROOT, TESTS, Page
from questgym import QuestGymError, QuestGymWarning
from questgym.agents import Agent, evaluate, load_agent, solve
from questgym.agents.solver.anchors import Anchors
from questgym.envs import make_multi_vec
from questgym.train import benchmark, load_scorecard, make_sb3_env, train
from questgym.train.suite import statistics
from questgym.train.suite.benchmarking import Benchmark
from questgym.train.suite.scorecard import shipped_cards
from questgym.train.suite.tasks import BUDGETS, OPEN_TASKS, SUITE, SuiteTask, suite_task

DUEL = "questgym/DarkestCombatDuel-v0"
one_run = partial(benchmark, tasks="duel", steps=1000, seeds=1)


def play(envs, steps):
    envs.reset(seed=0)
    for _ in range(steps // envs.num_envs):
        envs.step(envs.action_masks().argmax(axis=1))


@cache
def loaded_before(name):
    return load_agent(name, DUEL)


class Smiter(Agent):
    """Or, with this chance, it uses its second skill."""

    def __init__(self, chance):
        self.chance = chance

    def act(self, obs, mask):
        return 4 * (np.random.random(len(obs)) < self.chance)


@pytest.fixture
def few_episodes(monkeypatch):
    for name, task in SUITE.items():
        monkeypatch.setitem(SUITE, name, SuiteTask(*task[:3], 24, False, *task[5:]))
    return 24


def scripted(envs, steps, seed):
    return "scripted"


@pytest.mark.parametrize("agent", ["random", "scripted"])
@pytest.mark.parametrize("name", SUITE)
def test_the_suite_knows_its_anchors_and_plays_enough_episodes(name, agent):
    task = SUITE[name]
    played = evaluate(agent, task.env_id, min(task.episodes // 4, 2000), **task.scored.keywords)
    spread, (random, scripted, reference) = played.returns.std(), task.anchors
    assert played.mean_return == pytest.approx(
        getattr(task.anchors, agent), abs=4 * spread / played.episodes**0.5 + 2e-3
    )
    assert spread / task.episodes**0.5 < 0.05 * (scripted - random if agent == "random" else reference - scripted)


@pytest.mark.parametrize("name", ["duel", "small"])
@pytest.mark.parametrize(("agent", "score"), [("random", -1), ("scripted", 0), ("optimal", 1)])
def test_a_solved_task_is_graded_exactly(name, agent, score):
    assert one_run(lambda *_: agent, tasks=name).score == pytest.approx(score, abs=1e-5)


def test_a_users_agent_is_too_unless_it_has_chance_of_its_own():
    exact = solve(DUEL).value_of(lambda obs, mask: 0)
    steady, unsteady = (one_run(lambda *_, each=each: each, seeds=2) for each in (Smiter(0), Smiter(0.5)))
    assert [run.mean_return for run in steady.runs] == pytest.approx([exact] * 2, abs=1e-6)
    assert (steady.runs[0].not_learned, steady.runs[0].search_steps) == (None, 0)
    assert unsteady.runs[0].mean_return != unsteady.runs[1].mean_return


@pytest.mark.parametrize("tuning", [False, True])
def test_the_puzzles_reference_is_their_optimum(tuning):
    task = suite_task("puzzles", tuning)
    assert task.anchors.reference == pytest.approx(solve(task.env_id, split=task.scored.split).value, abs=1e-6)


def test_a_score_is_linear_on_each_side_of_scripted():
    assert list(map(Anchors(-1, 0.2, 0.4).score, [-2.2, -1, -0.4, 0.2, 0.3, 0.6])) == pytest.approx(
        [-2, -1, -0.5, 0, 0.5, 2]
    )


def test_a_learner_gets_the_train_split_and_is_scored_on_the_test_split_from_seeds_of_its_own(few_episodes):
    seen = []

    def learn(envs, steps, seed):
        seen.append((envs.spec.id, envs.scenario.split, steps, seed))
        return "scripted"

    card = benchmark(learn, tasks=["questgym/DarkestCombatGauntlet-v0"], steps=1e3, seeds=2)
    assert seen == [("questgym/DarkestCombatGauntlet-v0", "train", 1000, seed) for seed in range(2)]
    held_out = evaluate("scripted", SUITE["gauntlet"].env_id, few_episodes, seed=2**61 + 1, split="test")
    assert card.scores.shape == (2, 1)
    assert card.runs[0].mean_return != card.runs[1].mean_return == pytest.approx(held_out.mean_return)


def test_tuning_uses_other_seeds_and_no_test_level_and_its_cards_say_so(few_episodes, tmp_path):
    class Watcher(Smiter):
        def act(self, obs, mask):
            first_sights.update(row.tobytes() for row in obs)
            return super().act(obs, mask)

    def learn(envs, steps, seed):
        seen.append((seed, envs.task.split))
        return Watcher(0.5)

    def openings(split):
        envs = gym.make_vec(SUITE["puzzles"].scored.env_id, 200, split=split)
        return {row.tobytes() for row in envs.reset(seed=0, options={"level": np.arange(200)})[0]}

    seen, first_sights = [], set()
    card = one_run(learn, tasks=["puzzles", "gauntlet"], tuning=True, out=tmp_path)
    assert seen == [(10**6, "tuning"), (10**6, "train")]
    assert (bool(first_sights & openings("validation")), bool(first_sights & openings("test"))) == (True, False)
    assert (load_scorecard(tmp_path).tuning, "for tuning only" in str(card)) == (True, True)
    with pytest.raises(QuestGymError, match="is for tuning, so it cannot be compared"):
        card.probability_of_improvement(replace(card, tuning=False))
    with pytest.raises(QuestGymError, match="only one of the two is for tuning"):
        one_run(learn, tasks="puzzles", out=tmp_path, resume=True)


def test_the_arena_is_trained_and_scored_on_the_ladder(few_episodes):
    def learn(envs, steps, seed):
        assert envs.opponent == gym.make_vec(envs.spec).opponent == "ladder"
        return "veteran"

    [run] = one_run(learn, tasks="arena").runs
    seeds = evaluate("idle", "arena", few_episodes, seed=2**61, max_episode_steps=1).seeds
    rungs = ["rush", "scripted", "veteran", ROOT / "agents/pretrained/CrashLoyal-v1/ladder.safetensors"]
    each = [evaluate("veteran", "arena", seeds=seeds[i::4], opponent=it).mean_return for i, it in enumerate(rungs)]
    assert run.mean_return == pytest.approx(np.mean(each))


def test_full_runs_the_open_tasks_and_quick_all():
    full, quick = (Benchmark.of(scripted, budget, 3, None, None, None, False).card for budget in ("full", "quick"))
    assert (full.tasks, quick.tasks) == (("puzzles", "expedition", "forgetful", "arena"), tuple(SUITE))


def test_each_agent_that_is_yielded_is_scored_for_free_and_the_last_counts():
    def learn(envs, steps, seed):
        for agent in ("random", "optimal", "scripted"):
            play(envs.remake(10), 300)
            draws.append(np.random.random())
            yield agent

    draws = []
    [run] = one_run(learn).runs
    steps, returns = zip(*run.curve, strict=True)
    assert (steps, run.steps, run.score, run.search_steps) == ((300, 600, 900), 900, 0, 0)
    assert (returns[:2], returns[2]) == (pytest.approx((-0.4, 0.379), abs=0.08), run.mean_return)
    assert draws == np.random.RandomState(0).random(3).tolist()


def test_a_generator_may_return_its_last_agent_but_must_give_one():
    def learn(envs, steps, seed):
        yield from ["random"] * seed
        return "scripted" if seed else None

    with pytest.raises(QuestGymError, match="yielded no agent"):
        one_run(learn)
    [run] = one_run(lambda envs, steps, seed: learn(envs, steps, 1)).runs
    assert (len(run.curve), run.score) == (2, 0)


def test_a_learner_that_goes_over_its_budget_after_its_last_yield_fails():
    def learn(envs, steps, seed):
        yield "scripted"
        with pytest.raises(QuestGymError):
            play(envs, 2 * steps)

    with pytest.warns(QuestGymWarning, match="over its budget"):
        assert one_run(learn).score == -1


def test_every_step_counts_wherever_it_is_taken_and_the_card_records_the_choices():
    def learn(envs, steps, seed):
        play(envs, 64)
        play(copy.deepcopy(envs), 128)
        play(envs.remake(10, shaping=0.5, shaping_discount=0.9), 500)
        (theirs := make_sb3_env(envs, 3)).reset()
        theirs.step(np.zeros(3, int))
        extra.append(evaluate("random", envs, 5).lengths.sum())
        play(gym.make_vec(envs.spec, 2), 20)
        play(made_before, 30)
        (single := gym.make(envs.spec.id)).reset()
        single.step(0)
        (seats := make_multi_vec(envs.spec.id, 4)).reset()
        seats.step(np.zeros((4, 2), int))
        return "scripted"

    extra, made_before = [], gym.make_vec(DUEL, 3)
    [run] = one_run(learn).runs
    assert (run.steps, run.games, run.shaping, run.failure) == (750 + extra[0], 10, 0.5, None)


@pytest.mark.parametrize("door", [gym.make_vec, make_multi_vec, gym.make])
@pytest.mark.parametrize("task", ["gauntlet", "puzzles"])
def test_no_door_shows_a_test_level(door, task):
    def learn(envs, steps, seed):
        assert gym.make_vec(envs.spec).task.split == make_sb3_env(envs.spec.id).task.split == "train"
        door(envs.spec.id, split="test" if task == "puzzles" else "all").reset()

    with pytest.warns(QuestGymWarning, match='sees only the split "train"'):
        assert one_run(learn, tasks=task).score == -1


def test_steps_that_an_agent_takes_while_it_is_scored_are_on_the_card(few_episodes):
    class Searcher:
        needs_state, steps = True, 0

        def act(self, obs, mask, state):
            (copies := gym.make_vec(DUEL, len(obs))).set_state(state)
            copies.step(mask.argmax(axis=1))
            self.steps += len(obs)
            return mask.argmax(axis=1)

    searcher = Searcher()
    card = one_run(lambda *_: searcher)
    assert (card.runs[0].search_steps, card.runs[0].not_learned) == (searcher.steps, None)
    assert ("Search steps" in str(card), "Search steps" in str(one_run(scripted))) == (True, False)
    assert one_run(lambda *_: "planner:10").runs[0].search_steps > 100


@pytest.mark.parametrize(
    ("make", "why"),
    [
        (lambda: "scripted", "its agent is built in"),
        (lambda: solve(DUEL).agent, "its agent is built in"),
        (lambda: "pretrained", "its agent is a shipped network"),
        (lambda: ROOT / "agents/pretrained/DarkestCombatDuel-v0", "its agent is a shipped network"),
        (lambda: partial(load_agent("pretrained", DUEL).act), "it used a shipped network"),
        (lambda: partial(loaded_before("pretrained").act), "it used a shipped network"),
        (lambda: partial(loaded_before("scripted").act), "it used a built-in agent"),
        (lambda: solve(DUEL) and (lambda obs, mask: 0), "it used the solver"),
    ],
)
def test_an_agent_of_ours_is_marked_as_not_learned(make, why, few_episodes):
    loaded_before("pretrained"), loaded_before("scripted")
    card = one_run(lambda *_: make(), name="mine")
    assert card.runs[0].not_learned == why
    assert "mine (not learned)" in str(card)


def swallows_the_refusal(envs, steps, seed):
    with pytest.raises(QuestGymError):
        play(envs, 2 * steps)
    return "scripted"


@pytest.mark.parametrize(
    ("learn", "reason"),
    [
        (lambda envs, steps, seed: play(envs.remake(10), 1110) or "scripted", "over its budget of 1,000 steps"),
        (lambda envs, steps, seed: play(envs, 10**15), "over its budget"),
        (lambda envs, steps, seed: train(envs.spec.id, steps=10 * steps), "over its budget"),
        (swallows_the_refusal, "over its budget"),
        (lambda envs, steps, seed: setattr(envs, "opponent", "scripted") or envs.reset(), "cannot change its opponent"),
        (lambda envs, steps, seed: envs.remake(scenario="classic").reset(), "cannot change its scenario"),
        (lambda envs, steps, seed: make_sb3_env(envs, opponent="scripted").reset(), "cannot change its opponent"),
        (lambda envs, steps, seed: gym.make("questgym/DarkestExpedition-v0").reset(), "cannot change its game"),
        (lambda envs, steps, seed: pickle.dumps(envs), "cannot leave its process"),
        (lambda envs, steps, seed: train(envs.spec.id, steps=9, runs=2, jobs=2), "cannot leave its process"),
    ],
)
def test_a_run_that_breaks_a_rule_scores_as_random_and_says_why(learn, reason):
    with pytest.warns(QuestGymWarning, match=reason):
        card = one_run(learn)
    assert (card.score, reason in str(card)) == (-1, True)


def test_a_tenth_over_the_budget_is_allowed():
    assert one_run(lambda envs, steps, seed: play(envs.remake(10), 1100) or "scripted").score == 0


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (lambda: None, "neither an Agent"),
        (lambda: exit(2), "SystemExit"),
        (lambda: np.zeroes, "AttributeError"),
        (lambda: lambda obs, mask: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_fault_ends_the_benchmark_in_the_first_run_and_scores_as_random_in_a_later_one(fault, reason):
    with pytest.raises(QuestGymError, match=f"stopped at duel, seed 0: .*{reason}"):
        one_run(lambda envs, steps, seed: fault())
    with pytest.warns(QuestGymWarning, match=f"scores as random on duel, seed 1: .*{reason}"):
        card = one_run(lambda envs, steps, seed: fault() if seed else "scripted", seeds=2)
    assert card.scores[:, 0].tolist() == [0, -1]


@pytest.mark.filterwarnings("ignore::questgym.QuestGymWarning")
@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), MemoryError(), RuntimeError("write failed")])
def test_a_failure_of_the_machine_is_never_stored_for_good(tmp_path, fault):
    faults = [None, fault, None]

    def learn(envs, steps, seed):
        if error := faults.pop(0):
            raise error
        return "scripted"

    is_known = not isinstance(fault, RuntimeError)
    with pytest.raises(QuestGymError, match="stopped at duel, seed 1") if is_known else nullcontext():
        one_run(learn, seeds=2, out=tmp_path)
    assert one_run(learn, seeds=2, out=tmp_path, resume=True).scores.min() == 0


@pytest.mark.parametrize(
    ("name", "task", "least"), [("native", "duel", -0.8), ("sb3", "duel", -0.8), ("native", "arena", -1.1)]
)
def test_our_own_learners_go_through_the_same_door(name, task, least, monkeypatch):
    monkeypatch.setitem(SUITE, "arena", SUITE["arena"]._replace(episodes=4))
    [run] = benchmark(name, tasks=task, steps=50_000, seeds=1).runs
    assert (run.failure, run.not_learned, run.score >= least, 50_000 <= run.steps <= 55_000) == (None, None, True, True)
    assert len(run.curve) >= 5


@pytest.mark.parametrize("steps", [2000, 20_000])
def test_and_keep_to_a_small_budget(steps, few_episodes):
    runs = benchmark("native", tasks=["small", "puzzles", "recall"], steps=steps, seeds=1).runs
    assert [(run.failure, 0.9 < run.steps / steps <= 1.1) for run in runs] == [(None, True)] * 3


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
    card = one_run(learn, seeds=3, out=kept, resume=True)
    assert (calls, card.scores.tolist()) == ([0, 1, 1, 2], one_run(scripted, seeds=3).scores.tolist())
    assert (len(one_run(learn, out=kept, resume=True).runs), load_scorecard(kept)) == (1, card)
    with pytest.raises(QuestGymError, match="another budget"):
        one_run(learn, out=kept, steps=5)
    rate = 0.2
    with pytest.raises(QuestGymError, match="another version of that learner"):
        one_run(learn, out=kept, resume=True)


def test_a_learner_that_may_have_changed_goes_on_only_when_the_user_says_so(tmp_path):
    agents = ["random"]
    first = one_run(learn := lambda envs, steps, seed: agents[0], out=tmp_path / "mine")
    agents[0] = "scripted"
    with pytest.raises(QuestGymError, match="pass resume=True or --resume"):
        one_run(learn, out=tmp_path / "mine")
    assert one_run(learn, out=tmp_path / "mine", resume=True).runs == first.runs
    assert one_run("native", out=tmp_path / "ours").runs == one_run("native", out=tmp_path / "ours").runs


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_edit_in_mid_run_changes_nothing(tmp_path, jobs):
    (tmp_path / "aid.py").write_text("AGENT = 'scripted'")
    (tmp_path / "mine.py").write_text(
        "from pathlib import Path\n"
        "def learn(envs, steps, seed):\n"
        "    from aid import AGENT\n"
        "    Path(__file__).with_name('aid.py').write_text('AGENT = None')\n"
        "    Path(__file__).write_text('learn = None')\n"
        "    return AGENT"
    )
    assert one_run(tmp_path / "mine.py", seeds=3, jobs=jobs).scores.min() == 0


def test_a_learners_threads_can_call_a_bot(tmp_path):
    (tmp_path / "bot.py").write_text("def act(obs, mask): return 0")
    (tmp_path / "mine.py").write_text(
        "from concurrent.futures import ThreadPoolExecutor\nfrom questgym.agents import evaluate\n"
        "def learn(envs, steps, seed):\n"
        f"    ThreadPoolExecutor(1).submit(evaluate, {str(tmp_path / 'bot.py')!r}, envs, 2).result(60)\n"
        "    return 'scripted'"
    )
    assert one_run(tmp_path / "mine.py").runs[0].steps > 0


def test_another_task_joins_the_card_in_its_folder(tmp_path):
    duel = one_run(scripted, seeds=2, out=tmp_path)
    with pytest.raises(QuestGymError, match="ask for 2 seeds of duel, small"):
        one_run(scripted, tasks="small", out=tmp_path, resume=True)
    small = one_run(scripted, tasks="small", seeds=2, out=tmp_path, resume=True)
    assert load_scorecard(tmp_path).scores.tolist() == np.hstack([duel.scores, small.scores]).tolist()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"learn": "nativ"}, "did you mean 'native'"),
        ({"learn": len}, r"learn\(envs, steps, seed\)"),
        ({"tasks": ["duell"]}, "did you mean 'duel'"),
        ({"tasks": []}, "empty"),
        ({"budget": 1e6}, "unknown budget"),
        ({"tuning": "no"}, "True or False"),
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
    assert statistics.iqm(ours) == pytest.approx(metrics.aggregate_iqm(ours))
    assert statistics.probability_of_improvement(ours, theirs[:7]) == pytest.approx(
        metrics.probability_of_improvement(ours, theirs[:7])
    )
    [profile] = library.create_performance_profile({"a": ours}, taus := np.linspace(0, 2, 9), reps=2)[0].values()
    assert statistics.profile(ours, taus) == pytest.approx(profile)
    np.random.seed(0)
    _, ends = library.get_interval_estimates({"a": ours}, lambda it: np.array([metrics.aggregate_iqm(it)]), reps=2000)
    assert statistics.percentiles(statistics.iqm, ours) == pytest.approx(tuple(ends["a"].ravel()), abs=0.006)


@pytest.mark.parametrize("tasks", [1, 9])
def test_the_interval_of_three_runs_covers_the_truth(tasks, monkeypatch):
    monkeypatch.setattr(statistics, "RESAMPLES", 200)
    rng = np.random.default_rng(0)
    draw = partial(rng.normal, np.linspace(0.5, 1, tasks), rng.uniform(0.02, 0.2, tasks))
    truth = statistics.iqm(draw((20_000, tasks)))
    intervals = np.array([statistics.interval(statistics.iqm, draw((3, tasks))) for _ in range(300)])
    assert np.mean((intervals[:, 0] < truth) & (truth < intervals[:, 1])) > 0.91


@pytest.mark.parametrize("spreads", [[0.2], [0.02] * 9 + [0.4], np.linspace(0, 0.2, 10)])
def test_the_headlines_interval_covers_the_truth_and_like_cards_are_seldom_called_different(spreads):
    cards = np.random.default_rng(0).normal(0.5, spreads, (2, 1000, 3, len(spreads)))
    alone, gaps = (np.array(list(map(statistics.mean_interval, *each))) for each in (cards[:1], cards))
    assert 0.92 < np.mean((alone[:, 0] < 0.5) & (alone[:, 1] > 0.5)) < 0.985
    assert 0.015 < np.mean((gaps[:, 0] > 0) | (gaps[:, 1] < 0)) < 0.07


@pytest.mark.parametrize("version", [1, 2])
def test_a_card_of_each_format_opens_and_stands_only_beside_its_like(version):
    card = load_scorecard(TESTS / "samples" / f"scorecard-{version}.json")
    assert (card.tasks, card.scores.shape, card.probability_of_improvement(card)) == (("duel", "small"), (2, 2), 0.5)
    assert ("Suite 1" in str(card), "0 is random play" in str(card), "<img" in card._repr_html_()) == (True,) * 3
    assert "shipped" not in str(replace(card, steps=BUDGETS["quick"]))
    for change in ({"steps": 7}, {"suite": 2}):
        with pytest.raises(QuestGymError, match="different budgets or suites"):
            card.probability_of_improvement(replace(card, **change))


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"format": 3}', '{"format": 1, "steps": "many"}', "[" * 10**5])
def test_a_damaged_card_is_named(tmp_path, text):
    (tmp_path / "scorecard.json").write_text(text)
    with pytest.raises(QuestGymError, match=r"scorecard\.json"):
        load_scorecard(tmp_path)


def test_the_shipped_cards_are_whole_and_stand_beside_a_users():
    cards = shipped_cards()
    kinds = {(tuple(SUITE), 3, BUDGETS["quick"]), (OPEN_TASKS, 3, BUDGETS["full"])}
    assert {(card.tasks, card.seeds, card.steps) for card in cards} == kinds
    runs = [run for card in cards for run in card.runs]
    assert [run.score for run in runs] == pytest.approx(
        [SUITE[it.task].anchors.score(it.mean_return) for it in runs], abs=1e-5
    )
    text = str(benchmark(lambda envs, steps, seed: "random", tasks=["duel", "small"], seeds=2, name="mine"))
    assert all(name in text for name in ("mine", "native (shipped)", "sb3 (shipped)", "pqn (shipped)"))
    assert "The weakest skill of mine is exact play: it scores -1.00 on duel and small." in text


def test_the_page_has_curves_a_profile_and_words_on_its_columns(command):
    assert command("benchmark", "--task", "puzzles", "--task", "recall", "--report", "a.html")[0] == 0
    page = Page("a.html")
    said = ("Return against steps", "Performance profile", "The weakest skill of sb3 is", "is the mean over tasks")
    assert ([each in page.text for each in said], len(page.embedded("image/svg"))) == ([True] * 4, 3)


def test_a_shipped_card_with_fewer_tasks_hides_none_of_a_users():
    card = benchmark(scripted, budget="full", tasks=["duel", "small"], seeds=1)
    assert ("2 tasks" in str(card), "shipped" in str(card)) == (True, False)
