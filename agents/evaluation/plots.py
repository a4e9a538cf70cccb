"""Plots of results and learning curves in the suite's colours, as SVG."""

import base64
import io
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, BinaryIO

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter
from numpy.typing import NDArray

from ...envs.core.errors import printable
from ...envs.display.drawing import theme
from ...envs.display.drawing.theme import css
from ..loading.runs import CurvePoint
from .intervals import interquartile_mean
from .results import Evaluation

Curve = Sequence[CurvePoint]
_MOST_POINTS = 120


_SERIES = (theme.BLUE, theme.GOLD, theme.GREEN, theme.VIOLET, theme.EMBER, theme.RED, theme.STEEL)
_STYLE: Any = {
    "text.parse_math": False,  # Agents' names are text, dollar signs and all.
    "svg.fonttype": "none",
    "svg.hashsalt": "questgym",
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "figure.facecolor": css(theme.PANEL),
    "axes.facecolor": css(theme.PANEL),
    "axes.edgecolor": css(theme.EDGE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": css(theme.RAISED),
    "legend.frameon": False,
    "text.color": css(theme.TEXT),
    **dict.fromkeys(("axes.labelcolor", "xtick.color", "ytick.color"), css(theme.MUTED)),
}


def series_colour(index: int) -> str:
    return css(_SERIES[index % len(_SERIES)])


@contextmanager
def figure(file: BinaryIO, height: float, kind: str = "svg", narrow: bool = False, **options: Any) -> Iterator[Any]:
    """Yields what `subplots` does, then writes the picture. If it is `narrow`, for a phone, a row becomes a column."""
    if narrow and "ncols" in options and "nrows" not in options:
        options["nrows"] = options.pop("ncols")
        height *= options["nrows"]
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The browser's fonts draw the text.
        whole = Figure((4.2 if narrow else 10, height), layout="constrained")
        yield whole.subplots(**options)
        whole.savefig(file, format=kind, dpi=150, metadata={"Date": None, "Creator": None} if kind == "svg" else None)


def as_image(svg: bytes) -> str:
    """For the `src` of an `img`, in colours that follow the reader's light or dark setting."""
    text = re.sub(r"(?<=: )#[0-9a-f]{6}", lambda colour: theme.CSS_VARIABLES.get(colour[0], colour[0]), svg.decode())
    text = text.replace("</style>", f"{theme.style_sheet()}</style>", 1)
    return f"data:image/svg+xml;base64,{base64.b64encode(text.encode()).decode()}"


def count_on(*axes: Any) -> None:
    """Label these as 10k, 1M and so on."""
    for axis in axes:
        axis.set_major_formatter(EngFormatter(sep=""))


def short_name(name: str, narrow: bool) -> str:
    name, most = printable(name), 16 if narrow else 28
    return name if len(name) <= most else "\u2026" + name[1 - most :]


def _mark_optimum(draw_line: Any, optimum: float | None) -> list[Any]:
    return [] if optimum is None else [draw_line(optimum, color=css(theme.TEXT), linestyle=":", linewidth=1.5)]


def scores_plot(named: Mapping[str, Evaluation], optimum: float | None = None, narrow: bool = False) -> bytes:
    svg, results, places = io.BytesIO(), named.values(), np.arange(len(named))
    colours = [series_colour(i) for i in range(len(results))]
    with figure(svg, 1.1 + 0.4 * len(results), narrow=narrow, ncols=2, sharey=True) as (wins, returns):
        panels = ((wins, "Win rate", "win_rate", "iqm_win_rate"), (returns, "Mean return", "mean_return", "iqm_return"))
        for axes, title, of_one, of_runs in panels:
            measures = [(result, of_runs if result.runs else of_one) for result in results]
            values = np.array([getattr(result, measure) for result, measure in measures])
            reach = np.abs(np.array([getattr(result, f"{measure}_ci") for result, measure in measures]).T - values)
            reach[~np.isfinite(reach)] = 0
            axes.barh(places, values, 0.6, color=colours, xerr=reach, ecolor=css(theme.TEXT), capsize=4)
            axes.set_title(title, loc="left")
            axes.grid(axis="x")
        wins.set_yticks(places, [short_name(name, narrow) for name in named])
        wins.invert_yaxis()
        wins.set_xlim(0, 1.01)
        wins.xaxis.set_major_formatter(PercentFormatter(1))
        returns.axvline(0, color=css(theme.MUTED), linewidth=0.8)
        if _mark_optimum(returns.axvline, optimum):
            returns.set_title(f"dotted: the optimum, {optimum:.3f}", loc="right", fontsize=8 if narrow else 10)
    return svg.getvalue()


def spread_plot(results: Mapping[str, Evaluation], narrow: bool = False) -> bytes:
    """A histogram for each agent, on one scale of returns."""
    svg, everything = io.BytesIO(), np.concatenate([result.returns for result in results.values()])
    edges = np.histogram_bin_edges(everything, 80)
    with figure(svg, 0.7 + 0.7 * len(results), narrow=narrow, nrows=len(results), sharex=True, squeeze=False) as rows:
        for i, ((name, result), [axes]) in enumerate(zip(results.items(), rows, strict=True)):
            axes.hist(result.returns, edges, color=series_colour(i))
            axes.set_ylabel(short_name(name, narrow), rotation=0, ha="right", va="center")
            axes.set_yticks([])
            axes.spines["left"].set_visible(False)
            axes.grid(axis="x")
        axes.set_xlabel("an episode's return")
    return svg.getvalue()


def curves_plot(
    agents: Mapping[str, Sequence[Curve] | Evaluation], optimum: float | None = None, narrow: bool = False
) -> bytes:
    """Each agent's training (a line) and validation (dots), against the level of each agent that has no curve."""
    svg = io.BytesIO()
    with figure(svg, 3.2, narrow=narrow, ncols=2) as (wins, returns):
        panels = (
            (wins, "Win rate", "win_rate", "validation_win_rate"),
            (returns, "Mean return", "mean_return", "validation_return"),
        )
        for axes, title, measure, validation in panels:
            lines = []
            for i, runs in enumerate(agents.values()):
                colour = series_colour(i)
                if not isinstance(runs, Evaluation):
                    steps, values = aligned([pooled(run) for run in runs], measure)
                    lines += axes.plot(steps, interquartile_mean(values), color=colour, linewidth=1.2)
                    if len(runs) > 1:
                        axes.fill_between(steps, values.min(axis=1), values.max(axis=1), color=colour, alpha=0.3, lw=0)
                    steps, values = aligned(runs, validation)
                    axes.plot(steps, interquartile_mean(values), "o", color=colour, markersize=6, mec=css(theme.PANEL))
                else:
                    lines.append(axes.axhline(getattr(runs, measure), color=colour, linestyle="--", linewidth=1))
            axes.set_title(title, loc="left")
            axes.set_xlabel("training steps")
            count_on(axes.xaxis)
            axes.set_xlim(left=0)
            axes.grid()
        wins.set_ylim(-0.02, 1.02)
        wins.yaxis.set_major_formatter(PercentFormatter(1))
        best = _mark_optimum(returns.axhline, optimum)
        names = [*(short_name(name, narrow) for name in agents), *("the optimum" for _ in best)]
        returns.figure.legend(lines + best, names, loc="outside lower center", ncols=2 if narrow else 4)
    return svg.getvalue()


def pooled(curve: Curve) -> Curve:
    """A long run's training, with the episodes of neighbouring updates put together: fewest at the steep start."""
    if len(curve) <= _MOST_POINTS:
        return curve
    table = np.nan_to_num(np.array([(point.win_rate, point.mean_return) for point in curve], float))
    episodes = np.array([point.episodes for point in curve])
    ends = np.unique(np.ceil(np.linspace(0, 1, _MOST_POINTS + 1) ** 2 * len(curve)).astype(int))
    points = []
    for low, high in pairwise(ends):
        if count := episodes[low:high].sum():
            win_rate, mean_return = episodes[low:high] @ table[low:high] / count
            points.append(curve[high - 1]._replace(episodes=count, mean_return=mean_return, win_rate=win_rate))
    return points


def aligned(curves: Sequence[Curve], field: str) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The steps at which the shortest curve knows a field, and a column of its values there for each curve."""
    known = [
        [(point.steps, value) for point in curve if (value := getattr(point, field)) is not None] for curve in curves
    ]
    tables = [np.array(points) for points in known if points]
    if not tables:
        return np.zeros(0), np.zeros((0, 1))
    steps = min(tables, key=lambda table: table[-1, 0])[:, 0]
    return steps, np.stack([np.interp(steps, *table.T) for table in tables], axis=1)
