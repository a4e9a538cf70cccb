"""A network with a memory learns, is kept, and plays wherever any other does."""

import json
from pathlib import Path

import pytest

from helpers import CHAMPION, SMALL, TESTS, run_python
from questgym import QuestGymError
from questgym.agents import evaluate, load_agent, review, solve
from questgym.train import train

RECALL, DUEL = "questgym/DarkestExpeditionRecall-v0", "questgym/DarkestCombatDuel-v0"
SAMPLE = TESTS / "samples" / "run-3-memory"


def test_on_recall_it_learns_what_no_network_without_one_can():
    runs = (train(RECALL, steps=2e6, settings={"validations": 0, **each}) for each in ({}, {"memory": 0}))
    remembering, forgetting = (evaluate(run.agent, RECALL).mean_return for run in runs)
    assert remembering > max(forgetting + 0.2, 0.7)


@pytest.mark.parametrize(("name", "remembers"), [("Forgetful", True), ("Recall", True), ("", False)])
def test_it_is_the_default_where_the_game_forgets_and_so_are_the_shipped_networks(name, remembers):
    env_id = f"DarkestExpedition{name}-v0"
    agents = train(env_id, steps=1, settings=SMALL).agent, load_agent("pretrained", env_id)
    assert [agent.actor.network.memory is not None for agent in agents] == [remembers] * 2


def test_the_commands_give_it_one_score(command):
    expected, given = evaluate(SAMPLE, CHAMPION, 3), (CHAMPION, SAMPLE)
    assert command("tournament", *given, "--episodes", 3, "--json", "a.json")[0] == 0
    assert json.loads(Path("a.json").read_text())["results"][0]["mean_return"] == expected.mean_return
    assert command("watch", *given, "--seed", expected.seeds[0], "--text", "--save-replay", "r.json")[0] == 0
    assert len(json.loads(Path("r.json").read_text())["actions"]["heroes_0"]) == expected.lengths[0]


def test_a_review_shows_the_probabilities_that_it_acted_on():
    decisions = review(SAMPLE, DUEL, 1, deterministic=True).decisions
    assert [each.action for each in decisions] == [max(it.probabilities, key=it.probabilities.get) for it in decisions]


def test_the_solver_samples_it():
    assert solve(DUEL).grade(SAMPLE, deterministic=False).interval is not None


def test_only_the_native_learner_starts_from_it():
    assert train(CHAMPION, steps=1, settings=SMALL, start=SAMPLE).settings["memory"] == 4
    with pytest.raises(QuestGymError, match="only the native learner"):
        train(CHAMPION, steps=1, start=SAMPLE, learner="sb3")


def test_it_needs_no_torch():
    run_python(f"""
import sys
sys.modules["torch"] = None
from questgym.agents import evaluate
assert evaluate("pretrained", {RECALL!r}, 100).mean_return > 0.7
""")
