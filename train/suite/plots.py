"""Scorecards as pictures. Each takes the cards in their order of rank, which gives them their colours."""

import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from ...agents.evaluation.plots import count_on, figure, series_colour, short_name
from ...envs.display.drawing import theme
from ...envs.display.drawing.theme import css
from . import statistics
from .scores import Scores
from .tasks import skill_of, suite_task

_ACROSS, _ACROSS_IF_NARROW = 5, 2


def scores_plot(cards: Sequence[Scores], narrow: bool = False, kind: str = "svg") -> bytes:
    """A bar is a mean, and a dot is one run."""
    file, thickness = io.BytesIO(), 0.8 / len(cards)
    gap = ":\n" if narrow else ": "
    rows = ["All tasks", *(f"{skill_of(task)}{gap}{task}" for task in cards[0].tasks)]
    with figure(file, 1.2 + len(rows) * (0.16 + 0.11 * len(cards)), kind, narrow) as axes:
        for i, card in enumerate(cards):
            places = np.arange(len(rows)) - 0.4 + (i + 0.5) * thickness
            axes.barh(places, [card.score, *card.scores.mean(axis=0)], 0.9 * thickness, color=series_colour(i))
            axes.plot(card.scores.T, places[1:], ".", color=css(theme.TEXT), markersize=3.5)
        axes.set_yticks(range(len(rows)), rows)
        axes.set_ylim(len(rows) - 0.5, -0.5)
        _mark_anchors(axes.axvline)
        axes.set_xlabel(cards[0].scale.replace(", and ", ",\nand " if narrow else ", and "))
        axes.grid(axis="x")
        _add_legend(axes, cards, narrow)
    return file.getvalue()


def curves_plot(cards: Sequence[Scores], narrow: bool = False) -> bytes:
    """A panel for each task. Its axis is that of the score, marked with the three anchors' returns."""
    file, tasks = io.BytesIO(), cards[0].tasks
    across = min(len(tasks), _ACROSS_IF_NARROW if narrow else _ACROSS)
    down = math.ceil(len(tasks) / across)
    with figure(file, 0.9 + 2.1 * down, narrow=narrow, nrows=down, ncols=across, squeeze=False) as panels:
        for axes, task in zip(panels.flat, tasks, strict=False):
            anchors = suite_task(task, cards[0].tuning).anchors
            for i, card in enumerate(cards):
                curves = [run.curve for run in card.runs if run.task == task and run.curve]
                _draw_curves(axes, [np.array([(x, anchors.score(y)) for x, y in each]) for each in curves], i)
            _mark_anchors(axes.axhline)
            axes.set_yticks([-1, 0, 1], [f"{each:.2f}".replace("-", "\u2212") for each in anchors])
            axes.set_ylim(min(axes.get_ylim()[0], -1.1), max(axes.get_ylim()[1], 1.1))
            axes.set_xlim(0, 1.08 * cards[0].steps)
            axes.set_title(task, loc="left")
            count_on(axes.xaxis)
        for axes in panels.flat[len(tasks) :]:
            axes.set_visible(False)
        axes.figure.supxlabel("training steps", color=css(theme.MUTED), fontsize=10)
        _add_legend(axes, cards, narrow)
    return file.getvalue()


def _draw_curves(axes: Any, curves: Sequence[Any], place: int) -> None:
    """Their mean, at the steps of the one with the most points, in a band from the worst to the best."""
    if curves:
        steps, colour = max(curves, key=len)[:, 0], series_colour(place)
        scores = np.array([np.interp(steps, *curve.T) for curve in curves])
        axes.plot(steps, scores.mean(axis=0), "o-", markersize=4, markevery=[-1], **_line(place))
        axes.fill_between(steps, scores.min(axis=0), scores.max(axis=0), color=colour, alpha=0.2, lw=0)


def profile_plot(cards: Sequence[Scores], narrow: bool = False) -> bytes:
    file, every = io.BytesIO(), np.concatenate([card.scores.ravel() for card in cards])
    thresholds = np.linspace(min(every.min(), -1) - 0.05, max(every.max(), 1) + 0.05, 400)
    with figure(file, 3.4, narrow=narrow) as axes:
        for i, card in enumerate(cards):
            axes.plot(thresholds, statistics.profile(card.scores, thresholds), **_line(i))
        _mark_anchors(axes.axvline)
        axes.set(xlabel="score", ylabel="runs above that score", ylim=(-0.02, 1.02), xlim=thresholds[[0, -1]])
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid()
        _add_legend(axes, cards, narrow)
    return file.getvalue()


def _line(place: int) -> dict[str, Any]:
    """Where two coincide, the better card's shows."""
    return {"color": series_colour(place), "linewidth": 1.5, "zorder": 3 + 1 / (1 + place)}


def _mark_anchors(draw_line: Any) -> None:
    draw_line(0, color=css(theme.MUTED), linewidth=0.8)
    draw_line(1, color=css(theme.TEXT), linestyle=":", linewidth=1.2)


def _add_legend(axes: Any, cards: Sequence[Scores], narrow: bool) -> None:
    marks = [Line2D([], [], color=series_colour(i), linewidth=6) for i in range(len(cards))]
    names = [short_name(card.learner, False) for card in cards]
    axes.figure.legend(marks, names, loc="outside upper center", ncols=1 if narrow else 4)
