"""The rules in words, with a scenario's figures. They are in every request to a language model, so they are short."""

from ..build_tables import kinds_of
from ..mechanics.ground import TOWER_XS, TOWER_YS
from ..scenario import Scenario, Unit
from ..state import DROP_XS, DROP_YS, KIND_KEYS, MAX_UNITS, SOUTH, TICKS_PER_SECOND, TICKS_PER_STEP
from .places import COLUMN_NAMES, ROW_NAMES, spot_of


def describe_rules(scenario: Scenario) -> str:
    elixir = scenario.elixir
    rows = (f"{name} {spot_of(SOUTH, 0, y)[1]:g}" for name, y in zip(ROW_NAMES, DROP_YS, strict=True))
    columns = (f"{name} {spot_of(SOUTH, x, 0)[0]:g}" for name, x in zip(COLUMN_NAMES, DROP_XS, strict=True))
    (_, king_y), (_, princess_y), _ = (spot_of(SOUTH, *each) for each in zip(TOWER_XS, TOWER_YS, strict=True))
    lines = [
        f"Bring down North's king tower. After {scenario.seconds} s, more towers win, and then more tower HP.",
        "The arena is 18 tiles wide (x) and 32 long (y, from your edge). Two bridges cross its central river. Your"
        f" king is at y {king_y:g}, and a princess faces each bridge at y {princess_y:g}. North's half is alike.",
        f"Every {TICKS_PER_STEP / TICKS_PER_SECOND:g} s each side may drop a unit, up to {MAX_UNITS}. Elixir"
        f" starts at {elixir.start}, and grows by 1 every {elixir.seconds_each:g} s, up to {elixir.max}.",
        f"A drop names a ROW, by y: {', '.join(rows)}.",
        f"And a COLUMN, by x: {', '.join(columns)}.",
        "A unit attacks the nearest enemy in sight, or else the nearest tower. Heavier units push lighter ones."
        " Speed is in tiles/s.",
    ]
    for key, it in zip(KIND_KEYS, kinds_of(scenario), strict=True):
        entry = f"{key.title()}: HP {it.hp} damage {it.damage} per {it.seconds_per_blow:g} s range {it.range:g}"
        if isinstance(it, Unit):
            sight = "attacks only towers" if it.attacks == "towers" else f"sight {it.sight:g}"
            entry += f" elixir {it.elixir} speed {it.speed:g} mass {it.mass} {sight}"
        lines.append(entry)
    return "\n".join(lines)
