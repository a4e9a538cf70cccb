"""List the games, their ids and scenarios, and the built-in agents."""

import argparse

from ...envs.core.errors import say
from ...envs.registry import REGISTRY
from ..options import AGENT_HELP


def add_options(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def run(args: argparse.Namespace) -> None:
    from ...agents.loading.specs import builtin_agents
    from ...envs.core.scenario.loading import builtin_scenarios
    from ...envs.display.presentation import presentation_of
    from ..reporting.result_tables import print_table

    games = {entry.name: entry.game for entry in REGISTRY.values()}
    ids = {(entry.name, entry.scenario): entry.id for entry in REGISTRY.values()}
    scenarios = [
        (name, game.title, scenario, ids.get((name, scenario), ""))
        for name, game in games.items()
        for scenario in dict.fromkeys([*(each for owner, each in ids if owner == name), *builtin_scenarios(game)])
    ]
    print_table(("Game", "Title", "Scenario", "Id"), scenarios, text_columns=4)
    say()
    agents = [(name, *agent) for name, game in games.items() for agent in builtin_agents(game).items()]
    print_table(("Game", "Agent", "How it plays"), agents, text_columns=3)
    for name, game in games.items():
        if scenes := presentation_of(game).scenes:
            say(f"\nScenes for watch {name} --scene: {', '.join(scenes)}")
    say(f"\nAn agent is {AGENT_HELP}.")
