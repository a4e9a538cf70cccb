"""What a window draws over any game's view: a question, and the agent's reward and probabilities."""

from ..decision import Decision
from ..drawing import widgets
from ..drawing.canvas import Canvas
from ..drawing.shapes import Box
from ..drawing.theme import BLUE, EDGE, GOLD, MUTED, NIGHT, TEXT, shade
from ..presentation import Scene

_ACTIONS_IN_VIEW, _ROW = 6, 20


def draw_question(canvas: Canvas, size: tuple[int, int], scene: Scene, options: int) -> None:
    """The scene's menu, low down so that an ending stays in view. Nothing else can then be clicked."""
    width, height = min(460, 0.58 * size[0]), 40 + 34 * options
    box = Box(8, size[1] - height - 6, width, height)
    canvas.hotspots = []
    widgets.menu(canvas, box, scene)
    canvas.box(box, GOLD, radius=8, outline=2)


def draw_insight(canvas: Canvas, size: tuple[int, int], decision: Decision | None, score: float, reward: float) -> None:
    chances = decision.probabilities or {} if decision else {}
    likeliest = sorted(chances, key=lambda each: (decision is None or each != decision.action, -chances[each]))
    shown = sorted(likeliest[:_ACTIONS_IN_VIEW], key=lambda each: -chances[each])
    height = 54 + _ROW * len(shown)
    box = Box(size[0] - 368, size[1] - height - 6, 360, height)
    canvas.box(box, NIGHT, radius=8)
    canvas.box(box, EDGE, radius=8, outline=1.5)
    left, right = box.x + 10, box.right - 10
    canvas.text(f"Return so far {score:z.3f}", (left, box.y + 17), 13, GOLD, style="bold")
    canvas.text(f"last reward {reward:+z.3f}", (right, box.y + 17), 12, MUTED, align="right")
    if decision is None:
        return
    canvas.text(f"Step {decision.step}: {decision.label}", (left, box.y + 37), 12, width=right - left)
    for i, action in enumerate(shown):
        y, is_taken = box.y + 58 + _ROW * i, action == decision.action
        canvas.box(Box(left, y - 8, (right - left) * chances[action], 17), shade(GOLD if is_taken else BLUE, 0.6))
        canvas.text(decision.labels[action], (left + 4, y), 12, TEXT if is_taken else MUTED, width=right - left - 50)
        canvas.text(f"{chances[action]:.0%}", (right - 4, y), 12, align="right")
