"""Small battles of Darkest Combat, drawn at random and balanced by the solver."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import IntEnum
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..envs.core.batch.seeds import expand_seed, seed_keys
from ..envs.core.dice import Dice, Stream, roll, seed_dice
from ..envs.core.errors import QuestGymError, whole_number
from ..envs.core.game import POINT, Result
from ..envs.core.records import blank
from ..envs.core.scenario.frozen import FrozenLevels
from ..envs.core.task import Task
from ..envs.exact.model import Model, quietly
from .builtin import BuiltinActor
from .solver.following import mean_return, play_by_table
from .solver.values import best_actions, without_limit

T = TypeVar("T")
Table = dict[str, Any]

LEAST_WINS, MOST_WINS = 0.3, 0.85
MOST_MOVES = 15
LEAD_OVER_RANDOM, LEAD_OVER_ONE_SKILL = 0.3, 0.1
_MOST_SCALINGS = 4
SKILL_SLOTS = 4
_HEROES = ("crusader", "highwayman", "jester", "plague_doctor", "vestal")
_MONSTERS = ("bone_soldier", "bone_defender", "bone_courtier", "brigand_cutthroat", "cultist_brawler", "spitter")
_CLAW = {"kind": "attack", "from_ranks": [1, 2], "target_ranks": [1], "accuracy": 90}
"""Every monster's one skill. It is not observed, so it must not vary."""


class _Draws:
    """From the games' own dice, which fall alike on every machine."""

    def __init__(self, seed: int) -> None:
        self._dice = blank(Dice)
        seed_dice(self._dice, int(seed_keys([seed])[0]), Stream.GAME.value)

    def between(self, least: int, most: int, step: int = 1) -> int:
        return least + step * int(roll(self._dice, (most - least) // step + 1))

    def span(self, least: int, most: int, widest: int) -> list[int]:
        return [low := self.between(least, most), low + self.between(1, widest)]

    def some(self, items: Sequence[T], number: int) -> list[T]:
        left = list(items)
        return [left.pop(self.between(0, len(left) - 1)) for _ in range(number)]


def _draw_skills(draw: _Draws, monsters: int) -> Table:
    def attack(accuracy: int, damage_mod: int, **more: Any) -> Table:
        return {
            "kind": "attack",
            "target_ranks": [1, 2][:monsters],
            "accuracy": accuracy,
            "damage_mod": damage_mod,
            **more,
        }

    own = {"kind": "utility", "target": "self"}
    others = {
        "gamble": attack(draw.between(45, 75, 5), draw.between(50, 150, 10)),
        "bash": attack(draw.between(80, 110, 5), draw.between(-70, -30, 10), stun={"base": draw.between(60, 110, 10)}),
        "gash": attack(draw.between(80, 110, 5), draw.between(-80, -40, 10), bleed=draw.between(1, 2)),
        "mend": own | {"heal": [0, draw.between(2, 8)]},
        "guard": own | {"buff": {"prot": draw.between(40, 80, 10), "rounds": draw.between(3, 4)}},
    }
    if monsters > 1:
        others["cleave"] = attack(draw.between(70, 100, 5), draw.between(-50, -20, 10), sweep=True)
    skills = [("strike", attack(draw.between(80, 110, 5), 0)), *draw.some(list(others.items()), SKILL_SLOTS - 1)]
    return {name: skill | {"from_ranks": [1]} for name, skill in draw.some(skills, SKILL_SLOTS)}


def _draw_battle(draw: _Draws, monsters: int) -> Table:
    """Speeds lie further apart than the die reaches, so the order of turns is fixed, which keeps positions few."""
    [hero], line = draw.some(_HEROES, 1), draw.some(_MONSTERS, monsters)
    classes = {
        hero: {
            "kind": "hero",
            "hp": draw.between(8, 14),
            "speed": 8 * monsters,
            "damage": draw.span(3, 5, 2),
            "death_blow_resist": draw.between(0, 60, 10),
            "skills": _draw_skills(draw, monsters),
        }
    }
    for place, monster in enumerate(line, 1):
        classes[monster] = {
            "kind": "monster",
            "hp": draw.between(20, 28) // monsters**2,
            "speed": 8 * (monsters - place),
            "damage": draw.span(3 - monsters, 5 - monsters, 2),
            "dodge": draw.between(0, 20, 5),
            "prot": draw.between(0, 40, 10),
            "stun_resist": draw.between(0, 50, 10),
            "bleed_resist": draw.between(0, 50, 10),
            "skills": {"claw": _CLAW},
        }
    return {"heroes": [hero], "monsters": line, "classes": classes}


class Balance(NamedTuple):
    """Of perfect play."""

    mean_return: float
    wins: float
    moves: float


def balance_of(model: Model) -> Balance:
    """The hero moves once in each round, so the moves are the clock's ticks."""
    graph, best = model.explored().graph, best_actions(without_limit(model, quietly))
    earned, endings = play_by_table(model, graph, best)
    moves, _ = play_by_table(model, graph._replace(rewards=graph.ticks.astype(np.int64) * POINT), best)
    return Balance(earned, endings[Result.WON], moves)


def _takes_thought(model: Model, best: float) -> bool:
    """Each skill is tried alone, on the front monster."""
    actions = (action for action, name in enumerate(model.game.action_names) if name.endswith("on_rank_1"))
    if any(best - play_by_table(model, model.graph, action)[0] < LEAD_OVER_ONE_SKILL for action in actions):
        return False
    return best - mean_return(model, BuiltinActor(model.task.entry, "random"), "random", quietly) >= LEAD_OVER_RANDOM


def _balanced(battle: Table) -> tuple[Model, Balance]:
    """The monsters' HP moves by a quarter at a time, until the wins are in range or the battle is too long."""
    for _ in range(_MOST_SCALINGS):
        balance = balance_of(model := Model(Task.of("combat", scenario=battle)))
        is_easy = balance.wins > MOST_WINS
        if balance.wins >= LEAST_WINS and (not is_easy or balance.moves > MOST_MOVES):
            break
        for monster in map(battle["classes"].get, battle["monsters"]):
            monster["hp"] += (1 if is_easy else -1) * ((monster["hp"] + 2) // 4)
    return model, balance


def draw_puzzle(seed: int, monsters: int = 1) -> Any:
    """A scenario of Darkest Combat: one hero with four drawn skills, against one or two `monsters`.

    Perfect play wins 30% to 85% of its battles, in at most 15 moves on average. It returns at least 0.3 more than
    `random`, and 0.1 more than any one skill does alone. A seed gives the same puzzle on every machine.
    """
    draw, monsters = _Draws(seed), whole_number("monsters", monsters, 1, 2)
    while True:
        model, balance = _balanced(_draw_battle(draw, monsters))
        is_fair = LEAST_WINS <= balance.wins <= MOST_WINS and balance.moves <= MOST_MOVES
        if is_fair and _takes_thought(model, balance.mean_return):
            return model.task.scenario


class Purpose(IntEnum):
    """The first seed of each one's fresh puzzles. The ranges lie apart, and beyond the frozen puzzles' seeds."""

    TRAINING = 2**49
    TESTING = 2**50


def fresh_puzzles(seed: int, count: int, purpose: Purpose, monsters: int = 1) -> list[Any]:
    return [draw_puzzle(purpose + each, monsters) for each in expand_seed(seed, count)]


def check_fresh(fresh: object, task: Task, keywords: Mapping[str, Any]) -> None:
    if fresh is not True:
        raise QuestGymError("here fresh is True or False, and each episode's seed draws its puzzle")
    if not isinstance(task.scenario, FrozenLevels) or keywords.get("split") is not None:
        raise QuestGymError("fresh draws puzzles, so it goes with DarkestCombatPuzzles-v0, and with no split or levels")


def fresh_task(task: Task, seed: int) -> Task:
    """With the new training puzzle of an episode's seed."""
    [puzzle] = fresh_puzzles(seed, 1, Purpose.TRAINING)
    return replace(task, scenario=puzzle, named=("a fresh puzzle",))
