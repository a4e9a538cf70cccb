"""A comparison or a tournament as one self-contained HTML page."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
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
from ...envs.core.errors import ServerError
from ...envs.display.drawing import theme
from ...envs.display.match import Match
from ...envs.display.player.page import pack, player_element, player_script
from ...envs.display.player.reel import LIGHT, Reel
from ...envs.display.presentation import glossary_of
from ..options import command_line
from .results import Results

Reword = Callable[[str], str]
_ACTIONS_IN_VIEW, _MOST_PLAYERS = 8, 10
_FIRST_STEPS, _LAST_STEPS = 800, 200


def page_of(results: Results) -> str:
    agents, task, sections = results.agents, results.task, list[dict[str, Any]]()
    named = [*results.specs, task.opponent_name or "", *(each.task.named[0] for each in agents.values()), task.named[0]]
    private = without_folders_of(named)
    with progress_bar("Recording episodes") as advance:
        for name in agents:
            sections.append(_section(results, name, private, has_a_player=len(sections) < _MOST_PLAYERS))
            advance(len(sections) / len(agents))
    folders = {name: _runs_of(each) for name, each in agents.items() if each.task.named == task.named}
    curves = {
        name: [curve for run in each if (run / runs.CURVE).is_file() and (curve := runs.read_curve(run))]
        for name, each in folders.items()
    }
    leagues = {name: table for name, each in folders.items() if each and (table := CrossPlay.read(each[0]))}
    best = optimum(task) if len(folders) == len(agents) else None
    shown = {private(name): each for name, each in agents.items()}
    lines = {private(name): curves.get(name) or each for name, each in agents.items()}
    return render(
        "report",
        private,
        title=results.title,
        answer=results.answer,
        tables=results.tables,
        command=results.command,
        cross_plays=[*results.cross_plays, *(table.table(f"The league of {name}") for name, table in leagues.items())],
        agents=sections,
        rows=len(agents),
        scores=agents and both_widths(plots.scores_plot, shown, best),
        spread=agents and both_widths(plots.spread_plot, shown),
        curves=any(curves.values()) and both_widths(plots.curves_plot, lines, best),
        reward=glossary_of(task.game, task.scenario).reward(),
        player=player_element,
        script=player_script(),
        in_view=_ACTIONS_IN_VIEW,
    )


def render(template: str, private: Reword, rows: int, **values: Any) -> str:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    series = [theme.CSS_VARIABLES[plots.series_colour(i)] for i in range(rows)]
    values |= {"private": private, "series": series, "colours": theme.style_sheet(), "version": __version__}
    return pages.get_template(f"{template}.html.jinja").render(values)


def both_widths(plot: Callable[..., bytes], *arguments: Any) -> list[str]:
    return [plots.as_image(plot(*arguments, narrow=narrow)) for narrow in (False, True)]


def without_folders_of(specs: Iterable[str]) -> Reword:
    """A page is for passing on. It gives a path from the current folder, or else only its last part."""
    shorter: dict[str, str] = {}
    for folder in (Path(spec).parent for spec in specs if Path(spec).is_absolute() and Path(spec).parent.name):
        here = folder.is_relative_to(Path.cwd())
        old, new = (
            f"{folder}{os.sep}",
            "".join(part + os.sep for part in folder.relative_to(Path.cwd()).parts) if here else "",
        )
        shorter |= {old: new, _as_quoted(old): _as_quoted(new)} if "'" in old else {old: new}
    pattern = re.compile("|".join(map(re.escape, sorted(shorter, key=len, reverse=True))))
    return (lambda text: pattern.sub(lambda found: shorter[found[0]], text)) if shorter else str


def _as_quoted(text: str) -> str:
    return shlex.quote(f" {text}")[2:-1]


def typical_episode(result: Evaluation) -> int:
    """The index of the episode with the median return."""
    return int(np.argsort(result.returns, kind="stable")[result.episodes // 2])


def _runs_of(result: Evaluation) -> list[Path]:
    """That the agent came from, if it still has any."""
    if isinstance(place := locate(result.spec, result.task.game), Named) and place.name == PRETRAINED:
        return [pretrained_run(result.task, name=place.variant)]
    if not (path := path_of(result.spec, result.task.game)):
        return []
    return runs.finished_runs(path) or list(
        filter(runs.is_run, [path.parent if path.name in (runs.BEST, runs.LAST) else path])
    )


def _section(results: Results, name: str, private: Reword, has_a_player: bool) -> dict[str, Any]:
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
        shot = {"caption": private(middle.task.caption(name)), "steps": typical["steps"]}
        job = _FilmingJob(middle.task, middle.spec, [typical["seed"]], results.deterministic, **shot)
        with suppress(ServerError):  # The scores stand without a player.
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

    caption: str
    steps: int
    """How long the episode is. Of a very long one, the middle is left out."""

    def play(self, actor: Actor, opponent: Any, progress: Callable[[float], object]) -> Any:
        reel = Reel(self.task.game_title, self.caption, LIGHT)
        match = Match(SingleAgentBatch(replace(self.task, opponent=opponent).for_seed(self.seeds[0])), reel)
        seed_global_generators(self.seeds[0])
        match.watch(actor, self.seeds[0], range(_FIRST_STEPS, self.steps - _LAST_STEPS))
        return {"packed": pack(reel), "transcript": "\n".join(line.text for line in reel.lines)}
