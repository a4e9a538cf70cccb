"""`questgym list`."""

import argparse
from collections.abc import Sequence

from ...agents.evaluation.tables import Table
from ...agents.loading.specs import builtin_agents
from ...envs.core.errors import say
from ...envs.core.registry import REGISTRY, find
from ...envs.core.scenario.loading import builtin_scenarios
from ...envs.display.presentation import presentation_of
from ..options import AGENT_HELP
from ..reporting.publishing import print_tables


def add_options(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def run(args: argparse.Namespace) -> None:
    games = {entry.name: find(entry.name) for entry in REGISTRY.values()}
    scenarios = [
        (name, entry.game.title, scenario, entry.siblings[scenario].id if scenario in entry.siblings else "")
        for name, entry in games.items()
        for scenario in dict.fromkeys([*entry.siblings, *builtin_scenarios(entry.game)])
    ]
    agents = [(name, *agent) for name, entry in games.items() for agent in builtin_agents(entry.game).items()]
    print_tables(
        [_table(scenarios, "Game", "Title", "Scenario", "Id"), _table(agents, "Game", "Agent", "How it plays")]
    )
    for name, entry in games.items():
        if scenes := presentation_of(entry.game).scenes:
            say(f"Scenes for watch {name} --scene: {', '.join(scenes)}")
    say(f"\nAn agent is {AGENT_HELP}.")


def _table(rows: Sequence[Sequence[str]], *headings: str) -> Table:
    return Table("", {heading: [row[i] for row in rows] for i, heading in enumerate(headings)}, len(headings))
