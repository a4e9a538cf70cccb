"""`benchmark_text`: a model's episodes of each task, graded move by move."""

import datetime
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from ... import __version__
from ...envs.core.batch.actor import Actor
from ...envs.core.batch.seeds import checked_seed
from ...envs.core.errors import QuestGymError, brief, note_finished, say, whole_number
from ...envs.core.files import make_folder, scratch_folder, user_path, writing_to
from ...envs.core.limits import MAX_EPISODES
from ...envs.core.scenario.content import as_table
from ...envs.core.task import Task, name_of
from ..evaluation.episodes import TooManyFailuresError, play_episodes
from ..evaluation.jobs import Job
from ..loading.specs import alike_on
from ..parallel.progress import ProgressOption, progress_bar
from ..solver.anchors import SUITE_VERSION
from ..solver.regrets import MoveLog
from ..text.agent import TextActor
from ..text.cache import ReplyCache
from .cards import FILE, Blunder, TaskResult, TextCard, load_text_card
from .tasks import REPLIES, TEXT_SUITE

REPLIES_FILE, MOST_BLUNDERS = "replies.jsonl", 3
_COUNTS = ("turns", "wasted_turns", "replies", "unread", "cut_off", "prompt_tokens", "reply_tokens")
_PLAYING_SHARE, _NO_LOSS = 0.8, 1e-6


def benchmark_text(
    agent: Any,
    *,
    out: str | os.PathLike[str] | None = None,
    replies: int = REPLIES,
    fresh: int | None = None,
    name: str | None = None,
    progress: ProgressOption = True,
) -> TextCard:
    """Score a `TextAgent`, `llm:MODEL` or any agent on whole episodes of the solved ids, in about `replies` replies.

    `fresh` is a seed from which to draw new puzzles, in place of the frozen test ones. Each reply is kept in the folder
    `out` as it arrives, and the card at the end. So the same call goes on after a stop, and asks nothing again: there,
    the same `name` and settings mean the same model.
    """
    if not isinstance(out, str | os.PathLike | None):
        raise QuestGymError(f"out must be the path of the benchmark's folder, not {brief(out)}")
    return TextBenchmark.of(agent, replies, fresh, name).run(None if out is None else user_path(out), progress)


@dataclass(frozen=True)
class TextBenchmark:
    agent: Any
    name: str
    settings: dict[str, Any]
    size: int
    fresh: int | None
    is_a_model: bool

    @classmethod
    def of(cls, agent: Any, replies: int, fresh: int | None, name: str | None) -> "TextBenchmark":
        actor = Job(Task.of(TEXT_SUITE["duel"].env_id), agent, [0]).load(0)
        has_own_name = actor.needs_events and (
            not isinstance(agent, str | os.PathLike) or actor.model_name.startswith("llm:")
        )
        name = str(name or (actor.model_name if has_own_name else name_of(agent)))
        size, fresh = whole_number("replies", replies, 1, MAX_EPISODES), None if fresh is None else checked_seed(fresh)
        return cls(agent, name, dict(actor.model_settings), size, fresh, actor.needs_events)

    def run(self, out: Path | None, progress: ProgressOption) -> TextCard:
        with ExitStack() as stack:
            folder = out or stack.enter_context(scratch_folder(REPLIES_FILE, "To go on, give that as out=."))
            make_folder(folder)
            stack.enter_context(writing_to(folder))
            if (folder / FILE).exists() and (card := self._if_ours(load_text_card(folder), folder)):
                return card
            cache = (
                ReplyCache(folder / REPLIES_FILE, {"model": self.name, **self.settings}) if self.is_a_model else None
            )
            if cache is not None and progress:
                say(self._expectation(len(cache)), file=sys.stderr)
            try:
                card = self._card(cache, stack.enter_context(progress_bar("Benchmarking", progress)))
            except BaseException as error:
                note_finished(error, ())  # The replies are kept, which is better.
                if cache is not None and isinstance(error, TooManyFailuresError):
                    cache.forget_failures()
                raise
            card.save(folder / FILE)
            return card

    def _if_ours(self, card: TextCard, folder: Path) -> TextCard | None:
        """Any agent but a model costs nothing to play again, and may have changed. Another size reuses the replies."""
        terms = {
            "model": (card.model, self.name),
            "setting of that model": (card.settings, self.settings),
            "seed for its puzzles": (card.fresh, self.fresh),
            "suite": (card.suite, SUITE_VERSION),
        }
        for what in (what for what, (kept, asked) in terms.items() if kept != asked):
            raise QuestGymError(f"{folder} holds a card with another {what}; give a new folder")
        return card if self.is_a_model and card.size == self.size else None

    def _expectation(self, kept: int) -> str:
        expected = round(sum(it.episodes_for(self.size) * it.turns for it in TEXT_SUITE.values()))
        already = f" Its folder has {kept:,} replies already." if kept else ""
        return (
            f"{self.name}: expect about {expected:,} requests in all, and more if it stalls or names no move.{already}"
        )

    def _card(self, cache: ReplyCache | None, advance: Callable[..., object]) -> TextCard:
        tasks, counts, worst, notes = {}, Counter[str](), list[Blunder](), list[str]()
        for done, (name, text_task) in enumerate(TEXT_SUITE.items()):

            def tell(share: float, done: int = done, name: str = name) -> None:
                advance((done + share) / len(TEXT_SUITE), f"{name}, {len(cache):,} replies" if cache else name)

            task, seeds = text_task.planned(self.size, self.fresh)
            actor, log = self._actor(task, seeds, cache), MoveLog(task)
            try:
                [result, *_] = play_episodes(task, actor, seeds, progress=lambda it: tell(_PLAYING_SHARE * it), log=log)
            except TooManyFailuresError as error:
                raise TooManyFailuresError(f"{self.name} on {name}: {error}") from None
            regrets = log.grade(lambda share: tell(1 - (1 - _PLAYING_SHARE) * (1 - share)))
            # Each task has chance, so episodes that end alike, as when every turn is wasted, are still independent.
            result = replace(result, regrets=regrets, fingerprints=np.arange(result.episodes))
            random, scripted, optimum = text_task.anchors
            tasks[name] = TaskResult(
                episodes=result.episodes,
                left_out=sum(result.left_out.values()),
                regret=result.mean_regret,
                regret_interval=result.mean_regret_ci,
                random=random,
                scripted=scripted,
                optimum=optimum,
            )
            asked = [move for move in log.moves if move.replies]
            counts.update(getattr(actor, "usage", {}), replies=result.replies, unread=result.invalid_replies)
            counts.update(turns=len(asked), wasted_turns=sum(not move.replies[-1].is_valid for move in asked))
            worst += _blunders(name, task, seeds, log)
            notes += (*result.warnings, *result.notes)
        return TextCard(
            model=self.name,
            settings=self.settings,
            suite=SUITE_VERSION,
            size=self.size,
            fresh=self.fresh,
            version=__version__,
            date=datetime.date.today().isoformat(),
            tasks=tasks,
            notes=tuple(dict.fromkeys(notes)),
            worst=tuple(sorted(worst, key=lambda each: -each.regret)[:MOST_BLUNDERS]),
            **{name: counts[name] for name in _COUNTS},
        )

    def _actor(self, task: Task, seeds: list[int], cache: ReplyCache | None) -> Actor:
        actor: Actor = Job(task, alike_on([task], self.agent, 0), seeds).load(0)
        if cache is not None:
            cast(TextActor, actor).cache, cast(TextActor, actor).usage = cache, Counter()
        return actor


def _blunders(name: str, task: Task, seeds: list[int], log: MoveLog) -> Iterator[Blunder]:
    """The worst move of each of a few episodes."""
    moves, kept = log.moves, set(log.kept.tolist())
    worst = {it.episode: it for it in sorted(moves, key=lambda it: it.regret) if it.replies and it.episode in kept}
    for move in sorted(worst.values(), key=lambda it: -it.regret)[:MOST_BLUNDERS]:
        if move.regret > _NO_LOSS:
            replies = tuple(reply.text for each in moves if each.episode == move.episode for reply in each.replies)
            seed = seeds[move.episode]
            scenario = as_table(task.for_seed(seed).scenario)
            yield Blunder(
                task=name,
                seed=seed,
                step=move.step,
                regret=move.regret,
                env=task.env_id,
                scenario=scenario,
                replies=replies,
            )
