"""An arena with units placed by a test, stepped a tick at a time by the compiled rules. Places are in tiles."""

import numpy as np

from questgym.envs.core.batch.single_agent import SingleAgentBatch
from questgym.envs.core.task import Task
from questgym.envs.crash_loyal.state import TOWERS
from questgym.envs.crash_loyal.view.places import spot_of
from questgym.envs.crash_loyal.view.scenes import SCENES, SetPiece

SOUTH, NORTH = 0, 1
SWORDSMAN, ARCHER, GIANT = range(3)
KING, LEFT, RIGHT = range(3)
QUIET_TOWERS = ("towers.princess.damage=0", "towers.king.damage=0")
HARMLESS = (*QUIET_TOWERS, *(f"units.{kind}.damage=0" for kind in ("swordsman", "archer", "giant")))
RIVER = [(1.25, 16, 1.25, 1), (9, 16, 4.5, 1), (16.75, 16, 1.25, 1)]


class Sandpit:
    def __init__(self, *drops, changes=(), fallen=()):
        self.batch = SingleAgentBatch(Task.of("arena", changes, opponent="idle"))
        self.batch.begin([0])
        self.arena = self.batch.states[0]
        SetPiece("", 0, drops, fallen=fallen).arrange(self.arena, self.batch.tables)

    @classmethod
    def scene(cls, name, only=None):
        piece = SCENES[name]
        return cls(*piece.drops[:only], fallen=piece.fallen), round(piece.seconds * 20)

    def tick(self, ticks=1):
        for _ in range(ticks):
            self.batch.play(np.zeros(1, np.int64))
        return self

    def units(self, seat):
        side = self.arena.sides[seat]
        return side.bodies[TOWERS : side.count]

    def unit(self, seat, serial=1):
        [unit] = [unit for unit in self.units(seat) if unit.serial == serial]
        return unit

    def tower(self, seat, tower):
        return self.arena.sides[seat].bodies[tower]

    def at(self, seat, serial=1):
        unit = self.unit(seat, serial)
        return spot_of(seat, unit.x, unit.y)

    def squares(self, towers=False):
        """x, y and half the size of every unit, or of every standing tower."""
        bodies = [
            (seat, side.bodies[:TOWERS] if towers else self.units(seat)) for seat, side in enumerate(self.arena.sides)
        ]
        rows = [(*spot_of(seat, body.x, body.y), body.half / 1000) for seat, some in bodies for body in some if body.hp]
        return np.array(rows).reshape(-1, 3)

    def deepest_overlap(self):
        x, y, half = self.squares().T
        depths = half + half[:, None] - np.maximum(abs(x - x[:, None]), abs(y - y[:, None]))
        np.fill_diagonal(depths, 0)
        return round(depths.max(initial=0), 6)

    def in_the_ground(self):
        x, y, half = self.squares().T
        half = half - 1e-6
        walls = [*RIVER, *((x, y, half, half) for x, y, half in self.squares(towers=True))]
        inside = [(abs(x - cx) < half + width) & (abs(y - cy) < half + height) for cx, cy, width, height in walls]
        return bool(np.any([*inside, abs(x - 9) + half > 9, abs(y - 16) + half > 16]))

    def tracks(self, ticks):
        """Shaped (unit, tick, x or y), south's units first, for units that all live. Nobody may enter the ground."""
        places = [self.squares()[:, :2]]
        for _ in range(ticks):
            assert not self.tick().in_the_ground()
            places.append(self.squares()[:, :2])
        return np.array(places).swapaxes(0, 1)
