"""`review`: playing an episode or a replay onto a reel, and valuing the decisions on it."""

import math
import os
from typing import Any

from ...envs.core.batch.batch import Batch
from ...envs.core.batch.seeds import checked_seed
from ...envs.core.checks.walks import has_private_facts
from ...envs.core.errors import QuestGymError, brief
from ...envs.core.files import user_path
from ...envs.core.game import Result
from ...envs.core.task import Task, name_of
from ...envs.display.decision import Decision
from ...envs.display.match import Match, Showing
from ...envs.display.player.reel import Reel
from ...envs.display.presentation import glossary_of, presentation_of
from ...envs.exact.model import clock_limit
from ...envs.replays import Replay, load_replay
from ..evaluation.jobs import Job
from ..loading.specs import is_solved
from ..parallel.progress import ProgressOption, progress_bar
from .exact import exact_valuations
from .results import Review
from .sampled import Sampler, TooLongError
from .valuation import Valuation, judged

MAX_DECISIONS = 10_000


class _BoundedReel(Reel):
    def decide(self, decision: Decision) -> None:
        super().decide(decision)
        _check_length(self)


def _check_length(reel: Reel) -> None:
    if len(reel.decisions) > MAX_DECISIONS:
        raise TooLongError(f"this episode is too long to review: it has over {MAX_DECISIONS:,} decisions")


def review(
    agent: Any,
    env_id: str | None = None,
    seed: int = 0,
    *,
    exact: bool | None = None,
    deterministic: bool | None = None,
    progress: ProgressOption = True,
    **env_kwargs: Any,
) -> Review:
    """Of the episode that `evaluate` plays from `seed`; or, given only the path of a replay, of that.

    `exact` is whether to solve the scenario, or else to use playouts. By default, the built-in scenarios that are
    solved in a moment are exact, as is a game in which a seat has a secret.
    The keywords are `scenario` or `levels`, and `opponent`.
    """
    if exact not in (None, True, False):
        raise QuestGymError(f"exact is True, False or None, not {brief(exact)}")
    if env_id is None:
        if not isinstance(agent, str | os.PathLike) or seed or env_kwargs or deterministic is not None:
            raise QuestGymError("review takes an agent and a game's id, or else just the path of a replay")
        return review_replay(load_replay(user_path(agent)), user_path(agent).name, exact, progress)
    return review_episode(
        Job(Task.of(env_id, **env_kwargs), agent, [checked_seed(seed)], deterministic), exact, progress
    )


def review_episode(job: Job, exact: bool | None, progress: ProgressOption = True) -> Review:
    job.task.refuse_options("a review")
    reel = _BoundedReel(job.task.game_title, f"{job.task.caption(name_of(job.agent))}, seed {job.seeds[0]}")
    with job.open_for_watching() as (batch, actor):
        Match(batch, reel).watch(actor, job.seeds[0])
    return review_reel(reel, batch, exact, progress)


def review_replay(replay: Replay, name: str, exact: bool | None, progress: ProgressOption = True) -> Review:
    batch = replay.open()
    showing = Showing(batch, reel := _BoundedReel(replay.task.game_title, f"{name}, seed {replay.seed}"))
    replay.play(batch)
    reel.finish(showing.state)
    return review_reel(reel, batch, exact, progress, replay.by_a_person)


def review_reel(
    reel: Reel, batch: Batch, exact: bool | None = None, progress: ProgressOption = True, by_a_person: bool = False
) -> Review:
    """`batch` is the one that it was played on."""
    game, task, decisions = batch.game, batch.task, reel.decisions
    _check_length(reel)
    is_unknown = len(game.seats) > 1 and not task.compiled_opponent
    if exact and is_unknown:
        raise QuestGymError(f"exact values need an opponent that is one of {', '.join(game.policies)}")
    exact = is_solved(task) or (not is_unknown and has_private_facts(task)) if exact is None else exact
    valuations: list[Valuation] = []
    with progress_bar("Reviewing", progress) as advance:
        if decisions and exact:
            valuations = exact_valuations(decisions, task, advance, limited=not (by_a_person and _lifts_a_limit(batch)))
        elif decisions:
            copies = Batch(task, len(decisions))
            if by_a_person:
                presentation_of(game).lift_limits(copies.tables)
            valuations = Sampler(decisions, copies).valuations(advance)
    verdicts = judged(valuations, decisions)
    references = [valuation.estimates[valuation.reference] for valuation in valuations]
    is_over = not verdicts or game.rules.result(batch.states[0], batch.tables, 0) != Result.PLAYING
    unfinished = "" if is_over else " It stops before the end, so its return is the value of its last move."
    return Review(
        verdicts,
        reel.score if is_over else verdicts[-1].value,
        expected=references[0].value if references else reel.score,
        lost=math.fsum(reference.value - each.value for reference, each in zip(references, verdicts, strict=True)),
        lost_error=math.hypot(*(reference.lead_error for reference in references)),
        exact=exact,
        _method=f"{glossary_of(game, batch.scenario).reward()} {_method(batch, exact, is_unknown)}{unfinished}",
        _guide=None if exact else game.guiding_policy,
        _seat=game.seats[0].rpartition("_")[0] or game.seats[0] if len(game.seats) > 1 else None,
        _reel=reel,
    )


def _lifts_a_limit(batch: Batch) -> bool:
    clock = batch.game.solving.clock
    return bool(clock and batch.tables[clock[1]] != clock_limit(batch.task))


def _method(batch: Batch, exact: bool, is_opponent_unknown: bool) -> str:
    if exact:
        return "Values are exact, and take perfect play from there on."
    guide = batch.game.guiding_policy
    method = (
        f"Values are from playouts in which {guide} plays on, with their standard errors. A mistake is a wasted turn,"
        " or a clear loss against the best action found that no later choice makes up for."
    )
    return f"{method} In them, {guide} stands in for the opponent." if is_opponent_unknown else method
