"""`questgym check`."""

import argparse

from ...agents.checks.contract import CHECKS, SkippedError
from ...envs.core.batch.batch import Batch
from ...envs.core.errors import QuestGymError, say
from ..options import add_game_options, task_from


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, default_seed=None, has_seed=False, opponents="the built-in agent to solve it against")


def run(args: argparse.Namespace) -> None:
    task, failed = task_from(args).at(0), 0
    Batch(task)  # A game that cannot be compiled fails once.
    for title, check in CHECKS.items():
        try:
            say(f"held     {title}: {check(task)}")
        except SkippedError as reason:
            say(f"skipped  {title}: {reason}")
        except QuestGymError as error:
            failed += 1
            say(f"FAILED   {title}\n         {error}")
    if failed:
        raise QuestGymError(f"{task.game.title} failed {failed} of {len(CHECKS)} checks")
