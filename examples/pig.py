"""A fourth game, from outside the package: Pig, played alone.

Roll a die as often as you dare, adding to the pot, then bank it. A 1 loses the pot. Reach the goal within the turns.

    cd examples
    questgym play pig:Pig-v0
    questgym train pig:Pig-v0 --seconds 10 --out runs/pig
    questgym evaluate pig:Pig-v0 random planner runs/pig
    questgym watch pig:Pig-v0 runs/pig
"""

from typing import Annotated, Any

import questgym
from questgym.envs import kit
from questgym.envs.kit import POINT, Between, Feature, Log, Record, Result, roll_between, rule

ROLL, BANK = range(2)
MOST = 1000


@kit.content
class Scenario(kit.Content):
    goal: Annotated[int, Between(1, MOST)] = 40
    turns: Annotated[int, Between(1, MOST)] = 5


class Tables(Record):
    goal: int
    turns: int


class State(Record):
    dice: kit.Dice
    banked: int
    pot: int
    turns_left: int


class Observation(Record):
    needed: Annotated[float, Feature("Points still to bank", 0, MOST, 40)]
    pot: Annotated[float, Feature("Points at stake", 0, MOST + 6, 40)]
    turns_left: Annotated[float, Feature("This turn included", 0, MOST, 5)]


def build_tables(scenario: Scenario) -> Any:
    tables = kit.blank(Tables)
    tables.goal, tables.turns = scenario.goal, scenario.turns
    return tables


@rule
def start(state: State, tables: Tables, log: Log) -> None:
    state.turns_left = tables.turns


@rule
def step(state: State, tables: Tables, actions: list[int], log: Log) -> None:
    die = roll_between(state.dice, 1, 6)
    if actions[0] == ROLL and die > 1:
        state.pot += die
        return
    state.banked += state.pot if actions[0] == BANK else 0
    state.pot, state.turns_left = 0, state.turns_left - 1


@rule
def result(state: State, tables: Tables, seat: int) -> Result:
    if state.banked + state.pot >= tables.goal:
        return Result.WON
    return Result.PLAYING if state.turns_left > 0 else Result.LOST


@rule
def score(state: State, tables: Tables, seat: int) -> int:
    return POINT if result(state, tables, seat) == Result.WON else 0


@rule
def observe(state: State, tables: Tables, seat: int, seen: Observation) -> None:
    seen.needed, seen.pot, seen.turns_left = (tables.goal - state.banked) / 40, state.pot / 40, state.turns_left / 5


@rule
def mask(state: State, tables: Tables, seat: int, legal: kit.Mask) -> None:
    legal[ROLL], legal[BANK] = True, state.pot > 0


@rule
def is_sound(state: State, tables: Tables) -> bool:
    return (
        0 <= state.banked < tables.goal and 0 <= state.pot < tables.goal + 6 and 0 <= state.turns_left <= tables.turns
    )


def describe(state: State, tables: Tables) -> str:
    return f"Banked {state.banked} of {tables.goal}, with {state.pot} in the pot. Turns left: {state.turns_left}."


def draw(canvas: "kit.Canvas", state: State, tables: Tables) -> None:
    track = kit.shapes.Box(40, 40, 640, 40)
    banked = state.banked / tables.goal
    kit.widgets.bar(canvas, track, banked, kit.theme.GOLD, trail=banked + state.pot / tables.goal)
    canvas.text(describe(state, tables), (360, 112), 18, align="centre")


GAME = kit.Game(
    name="pig",
    title="Pig",
    action_names=("roll", "bank"),
    state=State,
    tables=Tables,
    observation=Observation,
    rules=kit.Rules(start=start, step=step, result=result, score=score, observe=observe, mask=mask, is_sound=is_sound),
    scenario=Scenario,
    tabulate=build_tables,
    presentation=kit.Presentation(describe=describe, draw=draw, size=(720, 150)),
)
questgym.register_game("pig", "pig:GAME", ids={"Pig-v0": "classic"})
