"""A comparison or a tournament as one self-contained HTML page."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from ... import __version__
from ...agents import Evaluation
from ...agents.evaluation import plots
from ...agents.evaluation.sandbox import SandboxedJob
from ...agents.loading import runs
from ...agents.loading.specs import PRETRAINED, Named, Weights, locate
from ...agents.parallel.progress import progress_bar
from ...agents.pretrained import pretrained_run
from ...envs.core.files import write_text
from ...envs.display.drawing import theme
from ...envs.display.player.page import player_element, player_script
from ...envs.display.presentation import glossary_of
from ..game_options import GameOptions
from .comparison import ComparisonReport, Entrant
from .episodes import FilmingJob, Footage, typical_episode
from .ranking import Ranking

_ACTIONS_IN_VIEW = 8
_MOST_PLAYERS = 10

Episodes = tuple[str, GameOptions, Evaluation]
"""Episodes that `watch` can show again: the spec that played them, where, and how they went."""


def report_comparison(path: Path, comparison: ComparisonReport) -> None:
    entrants = comparison.entrants
    results = [entrant.result for entrant in entrants]
    curves = {each.result.agent: _curves(each) for each in entrants if each.options is comparison.options}
    leagues = [
        (f"The league of {each.result.agent}", f"from the first seat, in {table.matches} matches", table)
        for each in entrants
        for table in map(runs.read_cross_play, _runs_of(each)[:1])
        if table and each.options is comparison.options
    ]
    agents = []
    with progress_bar("Recording episodes") as advance:
        for entrant in entrants:
            groups = _episodes_of(entrant)
            agents.append(_habits(entrant.result, groups) | {"typical": _typical(entrant.name, groups)})
            advance(len(agents) / len(entrants))
    lines = {each.agent: curves.get(each.agent) or each for each in results}
    best = comparison.options.optimum() if len(comparison.variants) == 1 else None
    plot = plots.as_image(plots.curves_plot(lines, best)) if any(curves.values()) else None
    _write(path, comparison, results, best, agents=agents, curves=plot, cross_plays=leagues)


def report_ranking(path: Path, ranking: Ranking) -> None:
    specs, results, agents = {each.name: each.spec for each in ranking.standings}, [], list[dict[str, Any]]()
    with progress_bar("Recording episodes") as advance:
        for each in ranking.standings:
            if each.result:
                groups = [(each.spec, ranking.against(specs[rival]), result) for rival, result in each.at_home.items()]
                groups, limit = groups or [(each.spec, ranking.options, each.result)], ranking.tournament.move_seconds
                typical = _typical(each.name, groups, limit) if len(agents) < _MOST_PLAYERS else None
                results.append(each.result)
                agents.append(_habits(each.result, groups) | {"typical": typical})
                advance(len(agents) / len(ranking.standings))
    names = [each.name for each in ranking.rated]
    wins = [[each.against[name].win_rate if name in each.against else None for name in names] for each in ranking.rated]
    tables = [("Cross-play", "from both seats", runs.CrossPlay(names, wins, 0))] if names else []
    _write(path, ranking, results, ranking.options.optimum(), agents=agents, curves=None, cross_plays=tables)


def _write(
    path: Path, subject: ComparisonReport | Ranking, results: Sequence[Evaluation], optimum: float | None, **parts: Any
) -> None:
    pages = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    page = pages.from_string(Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8")).render(
        subject=subject,
        tables=subject.tables(),
        series=[theme.CSS_VARIABLES[plots.series_colour(i)] for i in range(len(results))],
        scores=plots.as_image(plots.scores_plot(results, optimum)) if results else None,
        spread=plots.as_image(plots.spread_plot(results)) if results else None,
        colours=theme.style_sheet(),
        reward=glossary_of(subject.options.entry.game, subject.options.scenario).reward(),
        player=player_element,
        script=player_script(),
        version=__version__,
        in_view=_ACTIONS_IN_VIEW,
        **parts,
    )
    write_text(path, page)


def _runs_of(entrant: Entrant) -> list[Path]:
    """That the agent came from, if it still has any."""
    game, folders = entrant.options.entry.game, []
    match locate(entrant.spec, game):
        case Weights(path):
            folders = runs.runs_in(path) or [path.parent if path.name in (runs.BEST, runs.LAST) else path]
        case Named(name) if name == PRETRAINED:
            folders = [pretrained_run(game, entrant.options.scenario)]
    return list(filter(runs.is_run, folders))


def _curves(entrant: Entrant) -> list[list[runs.CurvePoint]]:
    curves = (runs.read_curve(each) for each in _runs_of(entrant) if (each / runs.CURVE).is_file())
    return [curve for curve in curves if curve]


def _episodes_of(entrant: Entrant) -> list[Episodes]:
    each_run = [(str(Path(entrant.spec, run.agent)), entrant.options, run) for run in entrant.result.runs]
    return each_run or [(entrant.spec, entrant.options, entrant.result)]


def _habits(result: Evaluation, groups: Sequence[Episodes]) -> dict[str, Any]:
    best = max(groups, key=lambda group: group[2].returns.max())
    worst = min(groups, key=lambda group: group[2].returns.min())
    return {
        "name": result.agent,
        "actions": _bars(result.habits, sum(result.habits.values())),
        "unused": [name for name, count in result.habits.items() if not count],
        "defeats": _bars(result.defeats, len(result.seeds)),
        "best": _episode(best, int(best[2].returns.argmax())),
        "worst": _episode(worst, int(worst[2].returns.argmin())),
    }


def _bars(counts: Mapping[str, int], total: int) -> list[tuple[str, float, float]]:
    """The most first: each name with its share of the total, and of the greatest count."""
    return [
        (name, count / total, count / max(counts.values())) for name, count in Counter(counts).most_common() if count
    ]


def _episode(group: Episodes, index: int) -> dict[str, Any]:
    spec, options, result = group
    seed = int(result.seeds[index])
    return {
        "seed": seed,
        "outcome": result.outcomes[index],
        "return": result.returns[index],
        "steps": result.lengths[index],
        "command": options.command("watch", spec, "--seed", seed),
    }


def _typical(name: str, groups: Sequence[Episodes], move_seconds: float | None = None) -> Mapping[str, Any] | None:
    """With a limit on a move, it is played in a sandbox, where a bot may fail that did not before."""
    spec, options, result = group = sorted(groups, key=lambda each: each[2].mean_return)[len(groups) // 2]
    episode = _episode(group, typical_episode(result))
    played: dict[str, Any] = vars(options.job(spec, 1, 0)) | {"seeds": [episode["seed"]]}
    job = FilmingJob(**played, caption=options.caption(name), steps=episode["steps"])
    footage: Any = (job if move_seconds is None else SandboxedJob(job, move_seconds))(lambda *_: None)
    return episode | footage._asdict() if isinstance(footage, Footage) else None
