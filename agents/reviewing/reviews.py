"""`review`: playing an episode or a replay onto a reel, and valuing the decisions on it."""

import math
import os
from typing import Any

from ...envs.core.batch.batch import Batch
from ...envs.core.batch.seeds import checked_seed
from ...envs.core.errors import QuestGymError, brief, unknown
from ...envs.core.files import user_path
from ...envs.core.game import Result
from ...envs.core.scenario.content import key_of
from ...envs.display.match import Match, Showing
from ...envs.display.player.reel import Reel
from ...envs.display.presentation import glossary_of, presentation_of
from ...envs.exact.model import Problem
from ...envs.replays import Replay, load_replay
from ..evaluation.episodes import open_batch
from ..loading.load import make_agent
from ..loading.specs import is_solved, name_of
from ..parallel.progress import ProgressOption, progress_bar
from .exact import exact_valuations
from .results import Review
from .sampled import Sampler, TooLongError
from .valuation import Valuation

MAX_DECISIONS = 10_000
_KEYWORDS = ("scenario", "opponent")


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
    solved in a moment are exact. The keywords are `scenario` and `opponent`.
    """
    for name in env_kwargs.keys() - set(_KEYWORDS):
        raise QuestGymError(unknown("keyword", name, _KEYWORDS))
    if exact not in (None, True, False):
        raise QuestGymError(f"exact is True, False or None, not {brief(exact)}")
    if env_id is None:
        if not isinstance(agent, str | os.PathLike) or seed or env_kwargs or deterministic is not None:
            raise QuestGymError("review takes an agent and a game's id, or else just the path of a replay")
        return review_replay(load_replay(user_path(agent)), user_path(agent).name, exact, progress)
    batch = open_batch(env_id, 1, **env_kwargs)
    player = make_agent(agent, batch.source, batch.scenario, None, deterministic, batch.opponent)
    against = "" if batch.opponent is None else f" against {name_of(batch.opponent)}"
    reel = Reel(batch.game.title, f"{name_of(agent)}{against}, seed {checked_seed(seed)}")
    Match(batch, reel).watch(player, seed)
    return review_reel(reel, batch, batch.opponent, exact, progress)


def review_replay(replay: Replay, name: str, exact: bool | None, progress: ProgressOption) -> Review:
    batch = replay.open()
    showing = Showing(batch, reel := Reel(batch.game.title, f"{name}, seed {replay.seed}"))
    replay.play(batch)
    reel.finish(showing.state)
    return review_reel(reel, batch, replay.opponent(), exact, progress, replay.by_a_person)


def review_reel(
    reel: Reel,
    batch: Batch,
    opponent: object,
    exact: bool | None = None,
    progress: ProgressOption = True,
    by_a_person: bool = False,
) -> Review:
    """`batch` is the one that it was played on."""
    game, decisions = batch.game, reel.decisions
    if len(decisions) > MAX_DECISIONS:
        raise TooLongError(f"this episode is too long to review: {len(decisions):,} decisions, over {MAX_DECISIONS:,}")
    known = name if isinstance(opponent, str) and (name := key_of(opponent)) in game.policies else None
    is_unknown = known is None and len(game.seats) > 1
    if exact and is_unknown:
        raise QuestGymError(f"exact values need an opponent that is one of {', '.join(game.policies)}")
    exact = not is_unknown and is_solved(game, batch.scenario, known) if exact is None else exact
    valuations: list[Valuation] = []
    with progress_bar("Reviewing", progress) as advance:
        if decisions and exact:
            valuations = exact_valuations(decisions, Problem(batch.source, batch.scenario, known), advance)
        elif decisions:
            copies = Batch(batch.source, batch.scenario, len(decisions))
            if by_a_person:
                presentation_of(game).lift_limits(copies.tables)
            valuations = Sampler(decisions, copies, known).valuations(advance)
    judged = tuple(valuation.judge(each) for valuation, each in zip(valuations, decisions, strict=True))
    references = [valuation.estimates[valuation.reference] for valuation in valuations]
    is_over = not judged or game.rules.result(batch.states[0], batch.tables, 0) != Result.PLAYING
    unfinished = "" if is_over else " It stops before the end, so its return is the value of its last move."
    return Review(
        judged,
        reel.score if is_over else judged[-1].value,
        expected=references[0].value if references else reel.score,
        lost=math.fsum(reference.value - each.value for reference, each in zip(references, judged, strict=True)),
        lost_error=math.hypot(*(reference.lead_error for reference in references)),
        exact=exact,
        _method=f"{glossary_of(game, batch.scenario).reward()} {_method(batch, exact, is_unknown)}{unfinished}",
        _reel=reel,
    )


def _method(batch: Batch, exact: bool, is_opponent_unknown: bool) -> str:
    if exact:
        return "Values are exact, and take perfect play from there on."
    guide, stand_in = batch.game.guiding_policy, batch.game.default_opponent or batch.game.guiding_policy
    return (
        f"Values are from playouts in which {guide} plays on, with their standard errors, and the choices are measured"
        f" against {guide}'s.{f' In them, {stand_in} stands in for the opponent.' * is_opponent_unknown}"
    )
