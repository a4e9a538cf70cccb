"""A reel as HTML. All that it shows travels as packed JSON, so no one's text is ever read as markup."""

import base64
import gzip
import html
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..decision import Decision
from ..drawing import theme
from .reel import Reel

_LONGEST_REPLY = 20_000
_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>QuestGym: {title}</title>
<link rel="icon" href="data:,">
<style>
{colours}
body {{ margin: 0 auto; max-width: 84rem; padding: .8rem; font: 16px/1.4 system-ui, sans-serif;
       background: var(--night); color: var(--text); overflow-wrap: anywhere; }}
h1 {{ margin: 0 0 .6rem; font: bold clamp(1rem, 4vw, 1.4rem) Georgia, serif; color: var(--gold); }}
</style>
</head>
<body>
<h1>{title}</h1>
<noscript>The player needs JavaScript.</noscript>
{player}
{script}
</body>
</html>
"""


def pack(
    reel: Reel,
    reviewed: Sequence[Decision] = (),
    summary: Sequence[str] = (),
    progress: Callable[[float], object] = lambda share: None,
) -> str:
    """For a player's `reel` attribute. `reviewed` are the reel's decisions with their values."""
    from .recorder import Recorder

    canvas, frames = Recorder(reel.view.size), []
    for moment in reel.moments:
        reel.view.draw(canvas, moment.scene)
        marks = round(moment.seconds, 3), moment.lines, moment.decisions - 1, round(moment.score, 3)
        frames.append([*marks, canvas.tape.take_frame()])
        progress(len(frames) / len(reel.moments))
    labels: dict[str, int] = {}
    table = canvas.tape.as_table() | {
        "title": f"{reel.title}, {reel.caption}",
        "size": reel.view.size,
        "frames": frames,
        "lines": [[line.brief or line.text, theme.css(line.colour)] for line in reel.lines],
        "decisions": [_decision(each, labels) for each in reviewed or reel.decisions],
        "labels": list(labels),
        "isReviewed": bool(reviewed),
        "summary": list(summary),
    }
    return base64.b64encode(gzip.compress(json.dumps(table, separators=(",", ":")).encode(), 6, mtime=0)).decode()


def _decision(decision: Decision, labels: dict[str, int]) -> dict[str, Any]:
    """Its actions are in columns, which pack far better than rows."""
    actions = list(decision.labels)
    columns = {"probabilities": decision.probabilities, "values": decision.values, "errors": decision.errors}
    return {
        "step": decision.step,
        "label": decision.label,
        "taken": actions.index(decision.action) if decision.action in actions else -1,
        "best": actions.index(decision.best) if decision.values else -1,
        "labels": [labels.setdefault(label, len(labels)) for label in decision.labels.values()],
        "reply": decision.reply and _shortened(decision.reply),
        "isMistake": decision.is_mistake,
        "isWasted": decision.is_wasted,
        "offeredAgainAt": decision.offered_again_at,
        **{key: round(getattr(decision, key), 3) for key in ("reward_so_far", "value", "loss", "loss_error")},
        **{key: [round(column[each], 3) for each in actions] if column else None for key, column in columns.items()},
    }


def _shortened(reply: str) -> str:
    half = _LONGEST_REPLY // 2
    return reply if len(reply) <= _LONGEST_REPLY else f"{reply[:half]}\n[...]\n{reply[-half:]}"


def player_element(packed: str, is_alone: bool = False, step: int = 0) -> str:
    """It opens at that step's decision."""
    options = "alone " * is_alone + f'step="{step}" ' * (step > 0)
    return f'<questgym-player {options}reel="{html.escape(packed)}"></questgym-player>'


def player_script() -> str:
    """Once is enough for all the players of a page, and more does no harm."""
    code, style = (Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("player.js", "player.css"))
    return f"<script>\n{{\nconst STYLE = {json.dumps(theme.style_sheet(':host') + style)};\n{code}}}\n</script>"


def player_page(reel: Reel, packed: str) -> str:
    title, player = html.escape(f"{reel.title}: {reel.caption}"), player_element(packed, is_alone=True)
    return _PAGE.format(title=title, colours=theme.style_sheet(), player=player, script=player_script())
