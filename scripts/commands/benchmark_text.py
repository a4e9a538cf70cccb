"""`questgym benchmark`, for language models."""

import argparse
import json
import os
import re
import zlib
from pathlib import Path

from ...agents.evaluation.episodes import TooManyFailuresError
from ...agents.text_suite.benchmarking import TextBenchmark
from ...agents.text_suite.cards import FILE, TextCard, load_text_card, ranked
from ...agents.text_suite.tasks import REPLIES
from ...envs.core.errors import QuestGymError, say
from ...envs.core.files import user_path
from ...envs.core.scenario.content import as_table, key_of
from ..options import command_line
from ..paths import ResultFiles
from ..reporting.results import json_of_interval
from ..reporting.scorecards import publish_cards

_FOLDER = Path("runs", "text-benchmark")


def is_for_text(args: argparse.Namespace) -> bool:
    return args.text or any(key_of(each).startswith("llm:") or _cards_in(each) for each in args.learners)


def _cards_in(text: str) -> list[Path]:
    path = user_path(text)
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        return [*path.glob(FILE)] or sorted(path.glob(f"*/{FILE}"))
    return [path] if path.name == FILE else []


def run(args: argparse.Namespace) -> None:
    """Each model has a folder that follows from its name and settings, so the same command goes on from there."""
    files, specs = ResultFiles(args.json, report=args.report), dict.fromkeys(args.learners)
    size = args.replies or REPLIES
    if not specs:
        raise QuestGymError("name a model to benchmark, as in llm:MODEL")
    cards = [load_text_card(path) for each in specs for path in _cards_in(each)]
    plans = [TextBenchmark.of(each, size, args.fresh, None) for each in specs if not _cards_in(each)]
    folders = [(args.out or _FOLDER) / _folder_name(plan) for plan in plans]
    if len(set(folders)) < len(folders):
        raise QuestGymError("two of the models have one name and the same settings; benchmark each with its own --out")
    for card in cards if plans else ():
        if (card.size, card.fresh) != (size, args.fresh):
            raise QuestGymError(f"the card of {card.model} has other --replies or --fresh, so it cannot be compared")
    failures = []
    for plan, folder in zip(plans, folders, strict=True):
        say(f"Benchmarking {plan.name} into {folder}. After a stop, the same command goes on.")
        try:
            cards.append(plan.run(folder, True))
        except TooManyFailuresError as error:
            failures.append(str(error))
    if cards:
        _publish(cards, list(specs), size, args, files)
    if failures:
        raise QuestGymError(". ".join(failures))


def _publish(cards: list[TextCard], specs: list[str], size: int, args: argparse.Namespace, files: ResultFiles) -> None:
    standings, fresh = ranked(cards), () if args.fresh is None else ("--fresh", args.fresh)
    results = [
        {"score": card.score, "score_ci": json_of_interval(card.score_interval), **as_table(card)}
        for card in standings.cards
    ]
    command = command_line("benchmark", None, *specs, "--text", "--replies", size, *fresh)
    publish_cards(standings, results, specs, command, files)


def _folder_name(plan: TextBenchmark) -> str:
    terms = json.dumps([plan.name, plan.settings, plan.fresh], sort_keys=True)
    stem = re.sub(r"\W+", "-", plan.name.removeprefix("llm:")).strip("-")[-40:]
    return f"{stem}-{zlib.crc32(terms.encode()):08x}"
