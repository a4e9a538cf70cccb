"""How much each kind of choice matters in Darkest Expedition: the figures on its page, as a Markdown table.

Usage: python benchmarks/difficulty.py [script] [network] [search] [speed] [EPISODES], or make difficulty.
"""

import sys
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np

from questgym.agents import Agent, Evaluation, evaluate, load_agent
from questgym.agents.evaluation.results import Difference
from questgym.envs.darkest_expedition.game import GAME
from questgym.envs.darkest_expedition.state import CAMP, DOORS, FIRST_DOOR, LEAVE, PRESS_ON, TOUCH
from questgym.scripts.reporting import timing
from questgym.train.games import random_actions
from value_search import Search

CLASSIC, FORGETFUL = "questgym/DarkestExpedition-v0", "questgym/DarkestExpeditionForgetful-v0"
EPISODES = next((int(each) for each in sys.argv[1:] if each.isdigit()), 4000)
Rule = Callable[[Mapping[str, Any], Any], Any]
"""From a batch's features, by name, and its masks, to actions."""
Row = tuple[str, str]
"""A measure and its value."""


class Overruled(Agent):
    """Plays as another agent does, except where a rule names an action between battles that is legal."""

    def __init__(self, agent: str, env_id: str, rule: Rule) -> None:
        self._agent, self._rule = load_agent(agent, env_id), rule

    def reset(self, seeds: Any) -> None:
        self._agent.reset(seeds)

    def act(self, obs: Any, mask: Any, state: Any = None) -> Any:
        ruled = np.broadcast_to(self._rule(dict(zip(GAME.features, obs.T, strict=True)), mask), len(mask))
        applies = (ruled >= LEAVE) & (mask[np.arange(len(mask)), ruled] != 0)
        return np.where(applies, ruled, self._agent.act(obs, mask))


def always(action: int) -> Rule:
    return lambda seen, masks: action


def health(seen: Mapping[str, Any]) -> Any:
    """The mean of the living."""
    total, living = (sum(seen[f"ally_{rank}_{name}"] for rank in (1, 2, 3, 4)) for name in ("health", "present"))
    return total / np.maximum(living, 1)


def next_room(seen: Mapping[str, Any]) -> Any:
    return np.rint(12 * seen["depth"]) + 1


def when(measure: Callable[[Any], Any], compare: np.ufunc, mark: float, action: int, otherwise: int) -> Rule:
    return lambda seen, masks: np.where(compare(measure(seen), mark), action, otherwise)


def rules_without_memory() -> dict[str, Rule]:
    rules = {"never touching": always(LEAVE), "always touching": always(TOUCH)}
    for name, measure in {"health": health, "depth": lambda seen: seen["depth"]}.items():
        for word, compare in {"above": np.greater, "below": np.less}.items():
            for mark in (0.2, 0.4, 0.6, 0.8, 0.9):
                rules[f"touching at a {name} {word} {mark}"] = when(measure, compare, mark, TOUCH, LEAVE)
    return rules


@cache
def play(agent: str, env_id: str = CLASSIC, rule: Rule | None = None) -> Evaluation:
    return evaluate(Overruled(agent, env_id, rule) if rule else agent, env_id, EPISODES)


def with_interval(result: Evaluation | Difference) -> str:
    return f"{result.mean_return:.3f} ± {result.mean_return_ci[1] - result.mean_return:.3f}"


def lead(measure: str, ahead: Evaluation, behind: Evaluation) -> Row:
    return measure, with_interval(Difference.between(behind, ahead))


def lead_over_best(measure: str, agent: str, env_id: str, rules: Mapping[str, Rule]) -> Row:
    best = max(rules, key=lambda name: play(agent, env_id, rules[name]).mean_return)
    return lead(f"{measure}, which is {best}", play(agent, env_id), play(agent, env_id, rules[best]))


def script() -> Iterator[Row]:
    scripted, rng = play("scripted"), np.random.default_rng(0)
    yield "`random` scores", with_interval(play("random"))
    yield "`scripted` scores", with_interval(scripted)
    careless = play("scripted", CLASSIC, lambda seen, masks: random_actions(masks, rng))
    yield lead("It loses by random choices between battles", scripted, careless)
    yield lead("It loses by never touching", scripted, play("scripted", CLASSIC, always(LEAVE)))
    yield lead("It loses by always touching", scripted, play("scripted", CLASSIC, always(TOUCH)))
    measure = "On `forgetful`, it beats the best rule without memory"
    yield lead_over_best(measure, "scripted", FORGETFUL, rules_without_memory())


def network() -> Iterator[Row]:
    pretrained = play("pretrained")
    yield lead("`pretrained` beats `scripted`", pretrained, play("scripted"))
    doors = {f"always door {door + 1}": always(FIRST_DOOR + door) for door in range(DOORS)}
    yield lead_over_best("It loses by the best fixed rule for doors", "pretrained", CLASSIC, doors)
    camps = {"camping at once": always(CAMP), "never camping": always(PRESS_ON)}
    for room in range(3, 12):
        camps[f"camping from room {room} on"] = when(next_room, np.greater_equal, room, CAMP, PRESS_ON)
    yield lead_over_best("It loses by the best fixed rule for camps", "pretrained", CLASSIC, camps)
    marks = 0.5, 0.6, 0.7, 0.8, 0.9
    doors = {
        f"door {hurt + 1} below {mark}, else door {well + 1}": when(
            health, np.less, mark, FIRST_DOOR + hurt, FIRST_DOOR + well
        )
        for hurt, well in combinations(range(DOORS), 2)
        for mark in marks
    }
    yield lead_over_best("It loses by the best rule for doors that reads health", "pretrained", CLASSIC, doors)
    camps = {f"camping below {mark}": when(health, np.less, mark, CAMP, PRESS_ON) for mark in marks}
    yield lead_over_best("It loses by the best rule for camps that reads health", "pretrained", CLASSIC, camps)
    cleared = "{:.1%} ({:.1%} to {:.1%})".format(pretrained.win_rate, *pretrained.win_rate_ci)
    yield "It clears all twelve rooms", cleared


def search() -> Iterator[Row]:
    episodes = min(EPISODES, 2000)
    searched, alone = (evaluate(agent, CLASSIC, episodes) for agent in (Search("pretrained", CLASSIC), "pretrained"))
    yield lead("Search on top of it gains", searched, alone)


def speed() -> Iterator[Row]:
    """4,096 games on one thread, taking turns with as many of the gauntlet."""
    ids = CLASSIC, "questgym/DarkestCombatGauntlet-v0"
    laps = {env_id: timing.vector_laps(env_id, timing.settled_states(env_id, 0), 4096, 1) for env_id in ids}
    ours, gauntlet = timing.rates(laps, 5, 25, lambda share: None).values()
    yield "A batch's rate, against the gauntlet's", f"{ours / gauntlet:.0%}"
    ours, gauntlet = (timing.vector_bytes(env_id, 4096) for env_id in ids)
    yield "Its memory, against the gauntlet's", f"{ours / gauntlet:.0%}"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (script, network, search, speed)}
    print("| Measure | Value |\n|---|---|")
    for wanted in [each for each in sys.argv[1:] if not each.isdigit()] or parts:
        for measure, value in parts[wanted]():
            print(f"| {measure} | {value} |", flush=True)
