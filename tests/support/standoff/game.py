from pathlib import Path
from typing import Annotated

from questgym.envs.kit import (
    POINT,
    Beat,
    Between,
    Content,
    Dice,
    Feature,
    Game,
    Length,
    Line,
    Policy,
    Presentation,
    Record,
    Result,
    Rules,
    blank,
    content,
    note,
    roll,
    rule,
)

REST, DOORS, MAX_ROUNDS = 0, 3, 50


@content
class Scenario(Content):
    rounds: Annotated[int, Between(1, MAX_ROUNDS)]


class Tables(Record):
    rounds: int


class Vault(Record):
    dice: Dice
    treasure: int
    revealed: bool
    weather: int
    rounds: int
    points: Annotated[list[int], Length(2)]
    last: Annotated[list[int], Length(2)]


class Observation(Record):
    rounds_left: Annotated[float, Feature("", 0, MAX_ROUNDS)]
    lead: Annotated[float, Feature("", -MAX_ROUNDS, MAX_ROUNDS)]
    known_door: Annotated[float, Feature("", 0, DOORS)]
    weather: Annotated[float, Feature("", 0, 1000, 1000)]


def tabulate(scenario):
    tables = blank(Tables)
    tables.rounds = scenario.rounds
    return tables


@rule
def redraw(vault, tables, seat):
    if not vault.revealed:
        vault.treasure = 1 + roll(vault.dice, DOORS)


@rule
def start(vault, tables, log):
    redraw(vault, tables, 0)
    vault.weather = roll(vault.dice, 1000)
    note(log, vault, 0, 0, 0, 0)


@rule
def step(vault, tables, actions, log):
    for seat in range(2):
        vault.last[seat] = max(actions[seat], REST)
        if actions[seat] == vault.treasure and actions[1 - seat] != vault.treasure:
            vault.points[seat] += 1
            vault.revealed = True
    vault.rounds += 1
    vault.weather = roll(vault.dice, 1000)
    note(log, vault, 0, 0, 0, 0)


@rule
def result(vault, tables, seat):
    lead = vault.points[seat] - vault.points[1 - seat]
    if vault.rounds < tables.rounds:
        return Result.PLAYING
    return Result.WON if lead > 0 else Result.LOST if lead < 0 else Result.DRAWN


@rule
def score(vault, tables, seat):
    outcome = result(vault, tables, seat)
    return POINT if outcome == Result.WON else -POINT if outcome == Result.LOST else 0


@rule
def potential(vault, tables, seat):
    return POINT * (vault.points[seat] - vault.points[1 - seat]) // tables.rounds


@rule
def observe(vault, tables, seat, seen):
    seen.rounds_left = tables.rounds - vault.rounds
    seen.lead = vault.points[seat] - vault.points[1 - seat]
    seen.known_door = vault.treasure if vault.revealed else 0
    seen.weather = vault.weather / 1000


@rule
def mask(vault, tables, seat, legal):
    for action in range(DOORS + 1):
        legal[action] = action == REST or action != vault.last[seat]


@rule
def is_sound(vault, tables):
    lead = vault.points[0] - vault.points[1]
    in_range = 0 <= vault.weather < 1000 and 1 <= vault.treasure <= DOORS and 0 <= vault.rounds <= tables.rounds
    return in_range and -vault.rounds <= lead <= vault.rounds


@rule
def play_randomly(seen, legal, mind):
    door = 1 + roll(mind.dice, DOORS)
    return door if legal[door] else REST


class Narrator:
    def __init__(self, scenario):
        pass

    def beats(self, events):
        return [Beat([event], [Line(f"Round {event.state.rounds}: {event.state.last}")], 0.1) for event in events]

    def status(self, state):
        return f"Points: {state.points}"


class View:
    size = (160, 40)

    def __init__(self, scenario):
        pass

    def draw(self, canvas, scene):
        canvas.backdrop("plain", lambda canvas: None)
        canvas.text(f"{scene.state.rounds}: {scene.state.points}", (8, 20))


GAME = Game(
    name="standoff",
    title="Standoff",
    seats=("left_0", "right_0"),
    action_names=("rest", "door_1", "door_2", "door_3"),
    idle_action=REST,
    state=Vault,
    tables=Tables,
    observation=Observation,
    rules=Rules(
        start=start,
        step=step,
        result=result,
        score=score,
        potential=potential,
        redraw=redraw,
        observe=observe,
        mask=mask,
        is_sound=is_sound,
    ),
    policies={"random": Policy(play_randomly, "any door", reads_observation=False)},
    default_opponent="random",
    symmetric=True,
    scenario=Scenario,
    tabulate=tabulate,
    scenario_folder=Path(__file__).parent / "scenarios",
    presentation=Presentation(Narrator, View, lambda match, seed: None),
    info_fields=("rounds",),
)
