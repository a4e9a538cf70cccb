"""A game of one's own: `questgym check`, and hidden information in a game for two."""

import itertools
import re
from fractions import Fraction

import gymnasium as gym
import pytest

from questgym import QuestGymError
from questgym.agents import TextAgent, evaluate, make_text, review, solve
from questgym.agents.checks.contract import hidden_facts
from questgym.envs import make_simulator
from questgym.envs.core.task import Task

PASS, BET, KING = 0, 1, 2
NO_REDRAW = "        redraw=redraw,\n", ""
OPPONENTS = {"honest": lambda card: Fraction(card == KING), "random": lambda card: Fraction(1, 2)}


def value_by_enumeration(plan, bets):
    """`plan` is a move for each card, opener and hand so far. The opponent `bets` with odds that go by its card."""

    def value(cards, opener, hand):
        if hand in ("bp", "pbp"):
            return -1 if (opener + len(hand) - 1) % 2 == 0 else 1
        if hand in ("pp", "bb", "pbb"):
            return (1 + ("b" in hand)) * (1 if cards[0] > cards[1] else -1)
        odds = plan[cards[0], opener, hand] if (opener + len(hand)) % 2 == 0 else bets(cards[1])
        return odds * value(cards, opener, hand + "b") + (1 - odds) * value(cards, opener, hand + "p")

    deals = itertools.product(itertools.permutations(range(3), 2), range(2))
    return sum(Fraction(value(cards, opener, "")) for cards, opener in deals) / 12


def best_plan(bets):
    """What it does with one card has no bearing on the others, so each card's 16 plans are tried alone."""
    turns = [(0, ""), (0, "pb"), (1, "p"), (1, "b")]
    plan = {(card, *turn): PASS for card in range(3) for turn in turns}
    for card in range(3):
        choices = (zip(turns, each, strict=True) for each in itertools.product(range(2), repeat=4))
        plans = (plan | {(card, *turn): move for turn, move in each} for each in choices)
        plan = max(plans, key=lambda each: value_by_enumeration(each, bets))
    return plan


def bot_of(plan):
    def act(obs, mask):
        card, opens, _, other_bet, moves = map(int, obs)
        return plan[card, 1 - opens, ["", "pb"[other_bet], "pb"][moves]]

    return act


@pytest.fixture
def kuhn(example_with):
    return example_with("kuhn")[0]


@pytest.mark.parametrize("opponent", OPPONENTS)
def test_the_solver_agrees_with_enumeration_on_kuhn_poker(kuhn, opponent):
    bets, solution = OPPONENTS[opponent], solve(kuhn, opponent=opponent)
    plan = best_plan(bets)
    best = float(value_by_enumeration(plan, bets))
    assert best == {"honest": 0.25, "random": pytest.approx(11 / 24)}[opponent]
    assert [solution.value, solution.value_of(bot_of(plan)), solution.value_of("optimal")] == pytest.approx([best] * 3)
    coin = dict.fromkeys(plan, Fraction(1, 2))
    assert solution.value_of("random") == pytest.approx(float(value_by_enumeration(coin, bets)))
    assert evaluate("optimal", kuhn, 40_000, opponent=opponent).mean_return == pytest.approx(best, abs=0.03)


def test_with_no_redraw_perfect_play_still_does_not_see_the_card_and_search_is_refused(example_with):
    env_id, _ = example_with("kuhn", *NO_REDRAW)
    assert solve(env_id).value == pytest.approx(0.25)
    with pytest.raises(QuestGymError, match="search in Kuhn Poker needs the rule redraw"):
        evaluate("planner", env_id, 1, opponent="random")


def test_an_observation_that_forgets_what_a_move_revealed_is_refused(example_with):
    env_id, _ = example_with("kuhn", "state.opener == seat, state.moves", "0, 0")
    for _ in range(2):
        with pytest.raises(QuestGymError, match="earlier moves tell the player more of what is hidden"):
            solve(env_id)


def test_a_review_is_exact_and_search_is_only_against_an_opponent_whose_moves_reveal_nothing(kuhn):
    story = review("optimal", kuhn, seed=3)
    assert (story.exact, story.lost) == (True, pytest.approx(0))
    for refused in (lambda: review("random", kuhn, exact=False), lambda: evaluate("planner", kuhn, 1)):
        with pytest.raises(QuestGymError, match="cannot tell what the moves of honest reveal"):
            refused()
    assert 0.3 < evaluate("planner", kuhn, 1500, opponent="random").mean_return < 0.55


def test_each_seat_is_shown_and_keeps_only_its_own_card(kuhn):
    told, env = [], gym.make(kuhn, render_mode="ansi")
    env.reset(seed=1)
    own, other = (("Jack", "Queen", "King")[card] for card in env.unwrapped.get_state()["state"]["cards"])
    assert (own in env.render(), other in env.render(), own in make_text(kuhn).reset(seed=1)[0]) == (True, False, True)
    evaluate("random", kuhn, seeds=[1], opponent=TextAgent(lambda chats: told.extend(chats) or ["1"]))
    assert re.findall("You hold the (\\w+)", told[0][-1]["content"]) == [other]
    simulator = make_simulator(kuhn, all_seats=True)
    state = simulator.reset(range(200))
    copies = simulator.redraw(state, range(200))
    assert (copies.observation == state.observation).all(axis=2)[state.to_move].all()
    assert (copies.observation != state.observation).any(axis=2)[~state.to_move].any()


@pytest.mark.parametrize("name", ["redraw", "describe"])
def test_the_signatures_of_a_game_for_one_are_refused_with_the_new_ones(example_with, name):
    with pytest.raises(QuestGymError, match=rf"line \d+: in a game for two, {name} takes \(state, tables, seat\)"):
        example_with("kuhn", f"def {name}(state: State, tables: Tables, seat: int)", f"def {name}(state, tables)")


def test_check_passes_the_examples_and_says_what_held(kuhn, command):
    status, out, _ = command("check", kuhn)
    assert (status, re.findall(r"^\w+", out, re.M)) == (0, ["held"] * 7)
    assert "the optimum is 0.2500" in out


def test_check_names_each_fault_with_a_short_game(example_with, command):
    env_id, _ = example_with(
        "kuhn",
        *("{other}.", "{other}. {state.cards[1 - seat] * (state.moves == 2)}"),
        *(" and 0 <= state.moves <= 3", " and state.moves != 3"),
    )
    status, out, error = command("check", env_id)
    assert (status, error) == (2, "questgym: Kuhn Poker failed 2 of 7 checks\n")
    assert re.search(r"line \d+: it refuses a state of real play. From seed \d+, after: pass, bet, \w+\n", out)
    assert re.search(r"line \d+: the text of player_\d shows.*. From seed \d+, after: pass, bet\n", out)


def test_a_game_for_one_whose_best_move_is_not_observed_is_refused(example_with):
    env_id, _ = example_with("pig", "\n\n\n@rule\ndef mask", "\n    seen.pot = 0\n\n\n@rule\ndef mask")
    with pytest.raises(QuestGymError, match=r"line \d+: the best move depends on facts that this leaves out"):
        solve(env_id, scenario={"goal": 10})


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("redraw=redraw", "redraw=rule(lambda state, tables, seat: None)", "it changes nothing"),
        (
            "describe=describe",
            "describe=describe, draw=lambda canvas, state, tables, seat: canvas.text(str(state.cards), (9, 9))",
            r"the picture of player_\d shows",
        ),
    ],
)
def test_check_finds_an_idle_redraw_and_a_picture_that_shows_a_secret(example_with, old, new, cause):
    with pytest.raises(QuestGymError, match=cause):
        hidden_facts(Task.of(example_with("kuhn", old, new)[0]))


def test_check_shrinks_a_rare_mistake_and_finds_what_is_sound_lets_through(example_with, command):
    added = "        state.pot += die\n"
    env_id, place = example_with("pig", added, f"{added}        state.pot //= state.pot < 23  # here\n")
    out = command("check", env_id)[1]
    assert re.search(rf"FAILED +Indices.*\n.*{place}division by zero. From seed \d+, after: roll(, roll){{3,5}}\n", out)
    env_id, _ = example_with("pig", "0 <= state.turns_left <= tables.turns", "True")
    out = command("check", env_id)[1]
    assert re.search(r"it takes a state with turns_left = -?\d+, and then .*feature turns_left", out)


def test_a_built_in_game_passes_the_check(command):
    status, out, _ = command("check", "DarkestCombatDuel-v0")
    assert (status, out.count("held ")) == (0, 6)
