import json
import pickle
import shlex
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from helpers import CHAMPION, DEADLY, Page, every_game
from questgym import QuestGymError
from questgym.agents import Decision, TextAgent, evaluate, review, solve
from questgym.agents.planner import SearchSettings
from questgym.agents.reviewing.sampled import Sampler
from questgym.agents.reviewing.valuation import Estimate, Valuation, judged
from questgym.envs.core.batch.batch import Batch
from questgym.envs.core.task import Task
from questgym.envs.dungeon_escape.state import Proof
from questgym.envs.replays import load_replay

DUEL, SMALL = "questgym/DarkestCombatDuel-v0", "questgym/DungeonEscapeSmall-v0"
SHORT_MATCH = {"extends": "classic", "seconds": 15}


@pytest.fixture(autouse=True)
def few_playouts(monkeypatch):
    monkeypatch.setattr(
        "questgym.agents.reviewing.sampled.SearchSettings", lambda **_: SearchSettings(review_steps=300_000)
    )


def near_zero(samples):
    return abs(np.mean(samples)) < 3.5 * np.std(samples) / len(samples) ** 0.5


def test_on_duel_randoms_losses_add_up_to_its_regret_and_its_luck_to_nothing():
    stories = [review("random", DUEL, seed) for seed in range(150)]
    assert near_zero([sum(each.loss for each in story.decisions) - 0.779 for story in stories])
    assert near_zero([story.luck for story in stories])
    assert np.mean([story.expected for story in stories]) == pytest.approx(solve(DUEL).value, abs=0.02)
    assert all(
        story.exact and story.lost == pytest.approx(sum(each.loss for each in story.decisions)) for story in stories
    )


@pytest.mark.parametrize("env_id", [DUEL, SMALL])
def test_optimal_loses_nothing(env_id):
    assert {each.loss for seed in range(10) for each in review("optimal", env_id, seed).decisions} == {0}


def test_playouts_expect_what_their_guide_earns_and_call_few_false_mistakes():
    pairs = [[review("random", DUEL, seed, exact=way) for way in (True, False)] for seed in range(12)]
    assert np.mean([guess.expected for _, guess in pairs]) == pytest.approx(0.247, abs=0.06)
    verdicts = [each for truth, guess in pairs for each in zip(truth.decisions, guess.decisions, strict=True)]
    called = [truth.loss > 0 for truth, guess in verdicts if guess.is_mistake]
    assert len(called) > 20
    assert np.mean(called) > 0.85


@every_game
def test_it_is_of_the_episode_that_evaluate_plays_and_values_every_legal_action(env_id):
    options = {"scenario": SHORT_MATCH} if "Crash" in env_id else {}
    story, env, earned = review("random", env_id, 3, **options), gym.make(env_id, **options), 0
    mask = env.reset(seed=3)[1]["action_mask"]
    for step, each in enumerate(story.decisions, 1):
        assert (each.step, list(each.values), list(each.labels)) == (step, *[np.flatnonzero(mask).tolist()] * 2)
        gap = max(each.values.values()) - each.values[each.action]
        assert each.loss == pytest.approx(gap)
        assert step == 1 or each.reward_so_far == pytest.approx(earned)
        _, reward, *_, info = env.step(each.action)
        mask, earned = info["action_mask"], earned + reward
    assert story.episode_return == pytest.approx(earned) == evaluate("random", env_id, seeds=[3], **options).mean_return
    assert story.expected - story.lost + story.luck == pytest.approx(earned)
    assert pickle.loads(pickle.dumps(story)).decisions == review("random", env_id, 3, **options).decisions


WAIT, ATTACK = 0, 1


def verdicts(*steps):
    """A step is the values of waiting and of attacking, the guide's action, and the agent's."""
    valuations = [
        Valuation({i: Estimate(value, 0.1, 0.1 * (i != taken)) for i, value in enumerate(values)}, guided)
        for *values, guided, taken in steps
    ]
    labels = {WAIT: "wait", ATTACK: "attack"}
    decisions = [Decision(i, step[-1], labels, None, 0, None) for i, step in enumerate(steps, 1)]
    return [(round(each.loss, 3), each.is_mistake, each.offered_again_at) for each in judged(valuations, decisions)]


def test_a_chance_that_stays_open_is_one_mistake_and_one_that_is_taken_later_is_none():
    missed, taken = (-0.8, 0.8, WAIT, WAIT), (-0.8, 0.8, WAIT, ATTACK)
    assert verdicts(missed, missed, missed) == [(1.6, False, 2), (1.6, False, 3), (1.6, True, None)]
    assert verdicts(missed, missed, taken) == [(1.6, False, 2), (1.6, False, 3), (0, False, None)]


def test_a_fall_below_the_guide_is_a_mistake_unless_the_agent_climbs_back_by_its_own_choice():
    fall = (-0.944, 0.338, ATTACK, WAIT)
    assert verdicts(fall, (-0.944, 0.324, WAIT, WAIT))[0] == (1.282, True, None)
    assert verdicts(fall, (-0.944, 0.324, WAIT, ATTACK))[0] == (1.282, False, 2)
    assert verdicts(fall, (0.9, 0.9, WAIT, ATTACK))[0] == (1.282, True, None)  # By luck.


def test_a_later_chance_that_leads_less_high_excuses_nothing():
    assert verdicts((0, 0.9, WAIT, WAIT), (-1, 0, WAIT, WAIT))[0] == (0.9, True, None)


@pytest.mark.parametrize(("env_id", "options"), [(SMALL, {}), (CHAMPION, {}), ("arena", {"scenario": SHORT_MATCH})])
def test_a_model_that_never_names_a_move_is_said_to_have_wasted_every_turn(env_id, options):
    story = review(TextAgent(lambda chats: ["hmm"] * len(chats)), env_id, **options)
    asked, text = [each for each in story.decisions if each.reply], str(story)
    assert {(each.label, each.is_mistake) for each in asked} == {("an unread reply", True)}
    assert text.splitlines()[1].startswith("It wasted every turn")
    assert f"{len(asked)} in all, because no move could be read from its replies." in text
    assert [word for word in ("illegal", "luck", "noise") if word in text] == []


def test_wasted_turns_are_counted_first_and_a_reply_that_is_put_right_wastes_none():
    replies = iter(["hmm"] * 4)  # Three for the first turn, and one for the second.
    story = review(TextAgent(lambda chats: [next(replies, "1")]), DUEL)
    assert [each.step for each in story.decisions if each.is_unread] == [1]
    assert str(story).splitlines()[1].startswith(f"It wasted 1 of its {len(story.decisions)} turns, because no move")
    assert "because its actions were illegal" in str(review(lambda obs, mask: mask.argmin(), DUEL))


def test_a_review_names_the_seat():
    assert "decisions as south" in str(review("random", "arena", scenario=SHORT_MATCH)).splitlines()[1]


def test_playouts_know_neither_the_dice_nor_the_immunity():
    fight = next(each for each in review("scripted", DEADLY, 1).decisions if each.state.enemy.hp > 15)

    def values():
        copies = Batch(Task.of(DEADLY))
        return Sampler([fight], copies).valuations(lambda share: None)

    before, enemy = values(), fight.state.enemy
    enemy.immunity = next(
        each for each in range(1, 7) if each != enemy.immunity and enemy.proofs[each] == Proof.UNTRIED
    )
    fight.state.dice.a ^= 12345
    assert values() == before
    fight.state.hp = 1
    assert values() != before


def test_probabilities_are_those_of_a_network_or_a_script_and_a_bot_has_none():
    for each in review("pretrained", DUEL).decisions:
        assert sum(each.probabilities.values()) == pytest.approx(1)
        assert max(each.probabilities, key=each.probabilities.get) == each.action
    assert all(len(set(each.probabilities.values())) == 1 for each in review("random", SMALL).decisions)
    assert {each.probabilities for each in review(lambda obs, mask: mask.argmax(), DUEL).decisions} == {None}


@pytest.mark.parametrize("exact", [True, False])
def test_an_illegal_action_is_valued_as_the_wasted_turn_that_it_is(exact):
    first = review(lambda obs, mask: mask.argmin(), DUEL, exact=exact).decisions[0]
    assert (first.action, first.label, first.is_mistake, -1 in first.values) == (-1, "an illegal action", True, False)


def test_a_replay_is_reviewed_against_the_opponent_that_played_it(command):
    command("watch", CHAMPION, "random", "--seed", 4, "--opponent", "scripted", "--text", "--save-replay", "r.json")
    assert load_replay(Path("r.json")).open().task.opponent == "scripted"
    ours, theirs = review("r.json"), review("random", CHAMPION, 4, opponent="scripted")
    assert [(each.action, each.values) for each in ours.decisions] == [
        (each.action, each.values) for each in theirs.decisions
    ]
    assert ours.decisions[0].values != review("random", CHAMPION, 4).decisions[0].values


def test_a_person_reviews_a_game_that_they_left_early(command):
    command("play", "escape", "--text", "--seed", 2, "--save-replay", "mine", typed="1\n1\n1\n1\nq\n3\n")
    status, out, _ = command("review", "mine", "--json", "a.json", "--out", "a.html")
    assert (status, "It stops before the end" in out) == (0, True)
    assert len(json.loads(Path("a.json").read_text())["decisions"]) == len(load_replay(Path("mine")).actions[0]) > 0


def test_the_command_prints_the_mistakes_and_writes_json_that_says_how_to_get_it_again(command):
    status, out, err = command("review", DUEL, "random", "--seed", 1, "--json", "a.json", "--out", "a.html")
    record, story = json.loads(Path("a.json").read_text()), review("random", DUEL, 1)
    assert (status, err, record["exact"], record["luck"]) == (0, "", True, story.luck)
    assert f"{story.mistakes[0].loss:.3f}" in out
    for written, each in zip(record["decisions"], story.decisions, strict=True):
        assert (written["values"][str(written["action"])], written["loss"]) == (each.value, each.loss)
    assert Page("a.html").reels[0]["isReviewed"]
    command(*shlex.split(record["command"])[1:], "--json", "b.json")
    assert Path("b.json").read_text() == Path("a.json").read_text()


def test_an_opponent_that_is_not_compiled_has_a_stand_in_and_no_exact_values():
    def bot(obs, mask):
        return mask.argmax()

    assert "scripted stands in for the opponent" in str(review("random", DUEL, opponent=bot))
    with pytest.raises(QuestGymError, match="exact values need an opponent"):
        review("random", DUEL, opponent=bot, exact=True)


def test_too_long_an_episode_is_refused_and_watch_then_writes_a_plain_player(command, monkeypatch):
    with pytest.raises(QuestGymError, match="too long to review: its playouts"):
        review("idle", "arena", opponent="idle")
    monkeypatch.setattr("questgym.agents.reviewing.reviews.MAX_DECISIONS", 1)
    moves = []
    with pytest.raises(QuestGymError, match="over 1 decisions"):
        review(lambda obs, mask: moves.append(1) or mask.argmin(), "escape")
    assert len(moves) < 4
    assert "has no values" in command("watch", DUEL, "--out", "a.html")[1]
    assert not Page("a.html").reels[0]["isReviewed"]


def test_a_move_is_named_by_its_skill_and_target():
    labels = review("scripted", CHAMPION).decisions[0].labels
    assert len(labels) == len(set(labels.values()))
    assert any(" on Bone " in label for label in labels.values())
