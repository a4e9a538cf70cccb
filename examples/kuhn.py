"""Kuhn poker: a game for two, in which each holds a card that the other cannot see.

Each stakes 1 and gets one of three cards. A coin says who opens. In turn they pass or bet 1 more. To pass on a bet is
to fold; otherwise the higher card takes the pot.

    cd examples
    questgym check kuhn:Kuhn-v0
    questgym solve kuhn:Kuhn-v0 random honest
    questgym play kuhn:Kuhn-v0
"""

from typing import Annotated, Any

import questgym
from questgym.envs import kit
from questgym.envs.kit import POINT, Feature, Length, Log, Mask, Record, Result, roll, rule

PASS, BET = range(2)
JACK, QUEEN, KING = range(3)
CARDS = "Jack", "Queen", "King"


@kit.content
class Scenario(kit.Content):
    ante: Annotated[int, kit.Between(1, 10)] = 1


class Tables(Record):
    ante: int


class State(Record):
    dice: kit.Dice
    cards: Annotated[list[int], Length(2)]
    bets: Annotated[list[int], Length(2)]
    opener: int
    moves: int


class Observation(Record):
    """It tells the whole hand so far, since the opponent's moves say something of its card."""

    card: Annotated[float, Feature("Jack, Queen or King", JACK, KING)]
    opens: Annotated[float, Feature("Whether it moved first")]
    own_bet: Annotated[float, Feature("Whether it has bet")]
    other_bet: Annotated[float, Feature("Whether the other has")]
    moves: Annotated[float, Feature("So far", 0, 3)]


def build_tables(scenario: Scenario) -> Any:
    tables = kit.blank(Tables)
    tables.ante = scenario.ante
    return tables


@rule
def start(state: State, tables: Tables, log: Log) -> None:
    state.opener, state.cards[0] = roll(state.dice, 2), roll(state.dice, 3)
    redraw(state, tables, 0)


@rule
def redraw(state: State, tables: Tables, seat: int) -> None:
    """For all that this seat knows, the other holds either card that is left."""
    state.cards[1 - seat] = (state.cards[seat] + 1 + roll(state.dice, 2)) % 3


@rule
def awaits(state: State, tables: Tables, seat: int) -> bool:
    return seat == (state.opener + state.moves) % 2


@rule
def step(state: State, tables: Tables, actions: list[int], log: Log) -> None:
    seat = (state.opener + state.moves) % 2
    state.bets[seat] = actions[seat] == BET
    state.moves += 1


@rule
def result(state: State, tables: Tables, seat: int) -> Result:
    is_raised = state.bets[1 - state.opener] > state.bets[state.opener]
    if state.moves < 2 or (state.moves == 2 and is_raised):
        return Result.PLAYING
    wins = (state.bets[seat], state.cards[seat]) > (state.bets[1 - seat], state.cards[1 - seat])
    return Result.WON if wins else Result.LOST


@rule
def score(state: State, tables: Tables, seat: int) -> int:
    outcome, stake = result(state, tables, seat), tables.ante + min(state.bets[0], state.bets[1])
    return 0 if outcome == Result.PLAYING else POINT * (stake if outcome == Result.WON else -stake)


@rule
def observe(state: State, tables: Tables, seat: int, seen: Observation) -> None:
    seen.card, seen.opens, seen.moves = state.cards[seat], state.opener == seat, state.moves
    seen.own_bet, seen.other_bet = state.bets[seat], state.bets[1 - seat]


@rule
def mask(state: State, tables: Tables, seat: int, legal: Mask) -> None:
    legal[PASS] = legal[BET] = True


@rule
def is_sound(state: State, tables: Tables) -> bool:
    for seat in range(2):
        if not (JACK <= state.cards[seat] <= KING and 0 <= state.bets[seat] <= 1):
            return False
    return state.cards[0] != state.cards[1] and 0 <= state.opener <= 1 and 0 <= state.moves <= 3


@rule
def play_honestly(seen: Observation, legal: Mask, mind: kit.Mind) -> int:
    return BET if seen.card == KING else PASS


def describe(state: State, tables: Tables, seat: int) -> str:
    own, other = (tables.ante + state.bets[each] for each in (seat, 1 - seat))
    if result(state, tables, seat) != Result.PLAYING and own == other:
        return f"You show the {CARDS[state.cards[seat]]}, and your opponent the {CARDS[state.cards[1 - seat]]}."
    return f"You hold the {CARDS[state.cards[seat]]}. You have staked {own}, and your opponent {other}."


GAME = kit.Game(
    name="kuhn",
    title="Kuhn Poker",
    seats=("player_0", "player_1"),
    action_names=("pass", "bet"),
    state=State,
    tables=Tables,
    observation=Observation,
    rules=kit.Rules(
        start=start,
        step=step,
        awaits=awaits,
        result=result,
        score=score,
        redraw=redraw,
        observe=observe,
        mask=mask,
        is_sound=is_sound,
    ),
    policies={"random": kit.ANY_LEGAL, "honest": kit.Policy(play_honestly, "bets and calls only with the King")},
    default_opponent="honest",
    symmetric=True,
    scenario=Scenario,
    tabulate=build_tables,
    presentation=kit.Presentation(describe=describe, size=(720, 80)),
)
questgym.register_game("kuhn", "kuhn:GAME", ids={"Kuhn-v0": "classic"}, pettingzoo_apis=["aec"])
