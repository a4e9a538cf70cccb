"""A tiny game from outside the package, which is simultaneous and hides a fact, to show that the core takes both.

Each round both players dig at one of three doors, or rest. Treasure lies behind one door, the same all game. Digging
there scores a point unless both do. Nobody may dig twice running at the same door. Most points wins.
"""

import questgym

questgym.register_game(
    "standoff", "standoff.game:GAME", ids={"tests/Standoff-v0": "classic"}, pettingzoo_apis=["aec", "parallel"]
)
