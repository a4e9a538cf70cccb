"""A comparison or a tournament as one self-contained HTML page."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from ... import __version__
from ...agents.evaluation import plots
from ...agents.evaluation.cross_play import CrossPlay
from ...agents.evaluation.episodes import seed_global_generators
from ...agents.evaluation.jobs import Job
from ...agents.evaluation.results import Evaluation
from ...agents.evaluation.sandbox import SandboxedJob
from ...agents.loading import runs
from ...agents.loading.specs import PRETRAINED, Named, locate, path_of
from ...agents.parallel.progress import progress_bar
from ...agents.pretrained import pretrained_run
from ...agents.solver.solution import optimum
from ...envs.core.batch.actor import Actor
from ...envs.core.batch.single_agent import SingleAgentBatch
from ...envs.display.drawing import theme
from ...envs.display.match import Match
from ...envs.display.player.page import pack, player_element, player_script
from ...envs.display.player.reel import LIGHT, Reel
from ...envs.display.presentation import glossary_of
from ..options import command_line
from .results import Results

_ACTIONS_IN_VIEW, _MOST_PLAYERS = 8, 10
_FIRST_STEPS, _LAST_STEPS = 800, 200


def page_of(results: Results) -> str:
    agents, task, sections = results.agents, results.task, list[dict[str, Any]]()
    with progress_bar("Recording episodes") as advance:
        for name in agents:
            sections.append(_section(results, name, has_a_player=len(sections) < _MOST_PLAYERS))
            advance(len(sections) / len(agents))
    folders = {name: _runs_of(each) for name, each in agents.items() if each.task.named == task.named}
    curves = {
        name: [curve for run in each if (run / runs.CURVE).is_file() and (curve := runs.read_curve(run))]
        for name, each in folders.items()
    }
    leagues = {name: table for name, each in folders.items() if each and (table := CrossPlay.read(each[0]))}
    best = optimum(task) if len(folders) == len(agents) else None
    lines = {name: curves.get(name) or each for name, each in agents.items()}
    pages = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    return pages.from_string(Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8")).render(
        results=results,
        cross_plays=[*results.cross_plays, *(table.table(f"The league of {name}") for name, table in leagues.items())],
        agents=sections,
        series=[theme.CSS_VARIABLES[plots.series_colour(i)] for i in range(len(agents))],
        scores=agents and plots.as_image(plots.scores_plot(agents, best)),
        spread=agents and plots.as_image(plots.spread_plot(agents)),
        curves=any(curves.values()) and plots.as_image(plots.curves_plot(lines, best)),
        colours=theme.style_sheet(),
        reward=glossary_of(task.game, task.scenario).reward(),
        player=player_element,
        script=player_script(),
        version=__version__,
        in_view=_ACTIONS_IN_VIEW,
    )


def typical_episode(result: Evaluation) -> int:
    """The index of the episode with the median return."""
    return int(np.argsort(result.returns, kind="stable")[result.episodes // 2])


def _runs_of(result: Evaluation) -> list[Path]:
    """That the agent came from, if it still has any."""
    if locate(result.spec, result.task.game) == Named(PRETRAINED):
        return [pretrained_run(result.task)]
    if not (path := path_of(result.spec, result.task.game)):
        return []
    return runs.finished_runs(path) or list(
        filter(runs.is_run, [path.parent if path.name in (runs.BEST, runs.LAST) else path])
    )


def _section(results: Results, name: str, has_a_player: bool) -> dict[str, Any]:
    def episode(part: Evaluation, index: int) -> dict[str, Any]:
        seed = int(part.seeds[index])
        command = command_line("watch", part.task, part.spec, "--seed", seed, deterministic=results.deterministic)
        figures = {"outcome": part.outcomes[index], "return": part.returns[index], "steps": part.lengths[index]}
        return {"seed": seed, "command": command, **figures}

    result = results.agents[name]
    parts = sorted(results.matches.get(name) or result.runs or [result], key=lambda each: each.mean_return)
    best, worst = max(parts, key=lambda each: each.returns.max()), min(parts, key=lambda each: each.returns.min())
    middle, footage = parts[len(parts) // 2], None
    typical = episode(middle, typical_episode(middle))
    if has_a_player:  # A bot may fail there that did not before.
        job = _FilmingJob(
            middle.task, middle.spec, [typical["seed"]], results.deterministic, name=name, steps=typical["steps"]
        )
        footage = (SandboxedJob(job, results.move_seconds) if results.move_seconds else job)(lambda *_: None)
    return {
        "name": name,
        "actions": _bars(result.habits, sum(result.habits.values())),
        "unused": [habit for habit, count in result.habits.items() if not count],
        "defeats": _bars(result.defeats, len(result.seeds)),
        "best": episode(best, int(best.returns.argmax())),
        "worst": episode(worst, int(worst.returns.argmin())),
        "typical": typical | footage if isinstance(footage, dict) else None,
    }


def _bars(counts: Mapping[str, int], total: int) -> list[tuple[str, float, float]]:
    """The most first: each name with its share of the total, and of the greatest count."""
    return [
        (name, count / total, count / max(counts.values())) for name, count in Counter(counts).most_common() if count
    ]


@dataclass(frozen=True, kw_only=True)
class _FilmingJob(Job):
    """It gives the footage of its one episode in place of results, so a bot can be filmed in its sandbox."""

    name: str
    steps: int
    """How long the episode is. Of a very long one, the middle is left out."""

    def play(self, actor: Actor, opponent: Any, progress: Callable[[float], object]) -> Any:
        reel = Reel(self.task.game_title, self.task.caption(self.name), LIGHT)
        match = Match(SingleAgentBatch(replace(self.task, opponent=opponent)), reel)
        seed_global_generators(self.seeds[0])
        match.watch(actor, self.seeds[0], range(_FIRST_STEPS, self.steps - _LAST_STEPS))
        return {"packed": pack(reel), "transcript": "\n".join(line.text for line in reel.lines)}
