"""The rules in words, with a scenario's figures."""

from ..scenario import Scenario
from ..state import DROP_XS, DROP_YS, KIND_KEYS, KINDS, MAX_UNITS, SOUTH, TICKS_PER_SECOND, TICKS_PER_STEP
from .glossary import describe_kind
from .places import COLUMN_NAMES, ROW_NAMES, spot_of


def describe_rules(scenario: Scenario) -> str:
    elixir, kinds = scenario.elixir, [describe_kind(scenario, kind) for kind in KINDS]
    rows = (f"{name} (y {spot_of(SOUTH, 0, y)[1]:g})" for name, y in zip(ROW_NAMES, DROP_YS, strict=True))
    columns = (f"{name} (x {spot_of(SOUTH, x, 0)[0]:g})" for name, x in zip(COLUMN_NAMES, DROP_XS, strict=True))
    lines = [
        f"You are South. Bring down North's king tower. After {scenario.seconds} s, more towers win, and then more"
        " tower HP.",
        "The arena is 18 tiles wide (x) and 32 long (y, from your edge). Units cross the river in its middle by two"
        " bridges. On the map, yours are capitals, ~ is the river and = a bridge.",
        f"Every {TICKS_PER_STEP / TICKS_PER_SECOND:g} s both sides may drop a unit, up to {MAX_UNITS} each. Elixir"
        f" starts at {elixir.start}, and grows by 1 every {elixir.seconds_each:g} s, up to {elixir.max}.",
        f"A drop's rows: {', '.join(rows)}.",
        f"Its columns: {', '.join(columns)}.",
        "A unit walks to the nearest enemy in sight, or else to the nearest tower, and attacks it. Heavier units push"
        " lighter ones aside. Speeds are in tiles a second.",
        *(f"  {KIND_KEYS[kind][0].upper()}  {title}: {'. '.join(facts)}." for kind, (title, facts) in enumerate(kinds)),
    ]
    return "\n".join(lines)
