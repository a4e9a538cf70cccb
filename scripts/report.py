"""A comparison as one self-contained HTML page."""

import base64
import io
from pathlib import Path
from typing import Any

import jinja2

from .. import __version__
from ..agents import runs
from ..envs.core.files import write_text
from ..envs.display import theme
from . import plots
from .comparison import Comparison, Entrant
from .console import progress_bar
from .episodes import Account, record_gif, typical_episode
from .paths import user_path

_LONGEST_GIF_SECONDS = 40
_GIF_SPEED = 2
_GIF_SCALE = 0.8


def write_report(path: Path, comparison: Comparison) -> None:
    results = [entrant.result for entrant in comparison.entrants]
    curves = {
        entrant.result.agent: runs.read_curve(folder)
        for entrant in comparison.entrants
        if entrant.setting is comparison.setting and (folder := _run_folder(user_path(entrant.spec)))
    }
    episodes = []
    with progress_bar("Recording episodes") as advance:
        for entrant in comparison.entrants:
            episodes.append(_episode(entrant))
            advance(len(episodes) / len(results))
    headings, rows = comparison.table()
    pages = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    page = pages.from_string(Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8")).render(
        comparison=comparison,
        headings=headings,
        rows=rows,
        differences=comparison.differences_table(),
        series=[plots.series_colour(i) for i in range(len(results))],
        scores=_data("image/svg+xml", plots.scores_plot(results)),
        curves=_data("image/svg+xml", plots.curves_plot(results, curves)) if any(curves.values()) else None,
        episodes=episodes,
        colour=lambda name: plots.css(getattr(theme, name)),
        version=__version__,
    )
    write_text(path, page)


def _run_folder(path: Path) -> Path | None:
    """The run that an agent came from, if it still has its learning curve."""
    folder = path.parent if path.name in (runs.BEST, runs.LAST) else path
    return folder if runs.is_run(folder) and (folder / runs.CURVE).is_file() else None


def _episode(entrant: Entrant) -> dict[str, Any]:
    setting, result = entrant.setting, entrant.result
    index = typical_episode(result)
    seed = int(result.seeds[index])
    account, gif = Account(setting, entrant.agent, seed), io.BytesIO()
    speed = max(_GIF_SPEED, account.seconds / _LONGEST_GIF_SECONDS)
    record_gif(gif, setting, entrant.agent, entrant.name, seed, speed=speed, scale=_GIF_SCALE)
    return {
        "agent": result.agent,
        "outcome": result.outcomes[index],
        "return": result.returns[index],
        "steps": result.lengths[index],
        "gif": _data("image/gif", gif.getvalue()),
        "account": "\n".join(account.lines),
        "command": setting.command("watch", entrant.spec, "--seed", seed),
    }


def _data(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
