"""The report's plots, as SVG."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from ..agents import Evaluation
from ..agents.runs import CurvePoint
from ..envs.display import theme


def css(colour: theme.Colour) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)


_SERIES = (theme.BLUE, theme.GOLD, theme.GREEN, theme.VIOLET, theme.EMBER, theme.RED, theme.STEEL)
_STYLE: Any = {
    "text.parse_math": False,  # Agents' names are text, dollar signs and all.
    "svg.fonttype": "none",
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
def _two_plots(svg: io.BytesIO, height: float, **options: Any) -> Iterator[Any]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The browser's fonts draw the text.
        figure = Figure((10, height), layout="constrained")
        yield figure.subplots(1, 2, **options)
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})


def _short(name: str) -> str:
    return name if len(name) <= 28 else "\u2026" + name[-27:]


def scores_plot(results: Sequence[Evaluation]) -> bytes:
    svg, places = io.BytesIO(), np.arange(len(results))
    colours = [series_colour(i) for i in range(len(results))]
    with _two_plots(svg, 1.1 + 0.45 * len(results), sharey=True) as (wins, returns):
        for axes, title, measure in ((wins, "Win rate", "win_rate"), (returns, "Mean return", "mean_return")):
            values = np.array([getattr(result, measure) for result in results])
            reach = np.abs(np.array([getattr(result, f"{measure}_ci") for result in results]).T - values)
            reach[~np.isfinite(reach)] = 0
            axes.barh(places, values, 0.6, color=colours, xerr=reach, ecolor=css(theme.TEXT), capsize=4)
            axes.set_title(title, loc="left")
            axes.grid(axis="x")
        wins.set_yticks(places, [_short(result.agent) for result in results])
        wins.invert_yaxis()
        wins.set_xlim(0, 1.01)
        wins.xaxis.set_major_formatter(PercentFormatter(1))
        returns.axvline(0, color=css(theme.MUTED), linewidth=0.8)
    return svg.getvalue()


def curves_plot(results: Sequence[Evaluation], curves: Mapping[str, Sequence[CurvePoint]]) -> bytes:
    """Each run's training (a line) and validation (dots), against the level of each agent that has no curve."""
    svg = io.BytesIO()
    with _two_plots(svg, 3.6) as (wins, returns):
        panels = (
            (wins, "Win rate", "win_rate", "validation_win_rate"),
            (returns, "Mean return", "mean_return", "validation_return"),
        )
        for axes, title, measure, validation in panels:
            lines = []
            for i, result in enumerate(results):
                colour = series_colour(i)
                if curve := curves.get(result.agent):
                    lines += axes.plot(*_known(curve, measure), color=colour, linewidth=1.2)
                    axes.plot(*_known(curve, validation), "o", color=colour, markersize=5)
                else:
                    lines.append(axes.axhline(getattr(result, measure), color=colour, linestyle="--", linewidth=1))
            axes.set_title(title, loc="left")
            axes.set_xlabel("training steps")
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
            axes.set_xlim(left=0)
            axes.grid()
        wins.set_ylim(-0.02, 1.02)
        wins.yaxis.set_major_formatter(PercentFormatter(1))
        returns.legend(lines, [_short(result.agent) for result in results], loc="center right")
    return svg.getvalue()


def _known(curve: Sequence[CurvePoint], field: str) -> tuple[list[float], list[float]]:
    points = [point for point in curve if getattr(point, field) is not None]
    return [point.steps for point in points], [getattr(point, field) for point in points]
