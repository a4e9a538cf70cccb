"""A battle that a test can set up and step by hand. It runs the real rules, uncompiled."""

import numpy as np

from loaded_dice import rolls
from questgym.envs.core.dice import seed_dice
from questgym.envs.core.events import new_log, take_events
from questgym.envs.core.records import blank, dtype_of
from questgym.envs.core.scenario.loading import load_scenario
from questgym.envs.darkest_combat import observation, rules
from questgym.envs.darkest_combat.game import GAME
from questgym.envs.darkest_combat.mechanics import ranks, skills, wounds
from questgym.envs.darkest_combat.mechanics.turn_order import id_in_order, insert
from questgym.envs.darkest_combat.state import Battle, action_of
from questgym.envs.darkest_combat.view.narration import Narrator

CRUSADER, CRUSADER_2, VESTAL, VESTAL_2, SOLDIER, DEFENDER, SOLDIER_2, DEFENDER_2 = range(8)
MOVE = 4
HIT, MISS, CRIT, NO_CRIT = 0, 100, 0, 100


class Fight:
    def __init__(self, *changes, scenario="classic", seed=0):
        self.scenario = load_scenario(GAME, scenario, changes)
        self.tables, self.battle, self._log = GAME.tabulate(self.scenario), blank(Battle), new_log(Battle, 64)
        self._narrator = Narrator(self.scenario)
        seed_dice(self.battle.dice, seed, 0)
        rules.start(self.battle, self.tables, self._log)
        self.told()

    def __getitem__(self, unit_id):
        return self.battle.units[unit_id]

    def line(self, team):
        return self.battle.teams[team].line[: self.battle.teams[team].living].tolist()

    def place(self, unit_id, rank):
        ranks.change_rank(self.battle, self[unit_id], rank)

    def kill(self, *unit_ids):
        for unit_id in unit_ids:
            self[unit_id].hp = 0
            wounds.die(self.battle, self[unit_id])

    def order(self, *unit_ids):
        self.battle.order = self.battle.order_length = self.battle.turn = 0
        for place, unit_id in enumerate(unit_ids):
            insert(self.battle, place, unit_id)

    @property
    def acting(self):
        return id_in_order(self.battle, self.battle.turn)

    def use(self, unit_id, slot, rank, *values):
        """One turn and no more, with these rolls. Gives the range that each roll asked for."""
        assert rank in self.targets(unit_id, slot)
        with rolls([skills, wounds], *values) as asked:
            rules.take_turn(self.battle, self.tables, self[unit_id], action_of(slot, rank), self._log)
        return asked

    def step(self, action=-1, *values):
        """The acting unit's turn, by default wasted, and on to the next decision."""
        with rolls([skills, wounds], *values):
            rules.step(self.battle, self.tables, [action, action], self._log)

    def mask(self, unit_id):
        battle, legal = np.array([self.battle], dtype_of(Battle))[0], np.zeros(21, np.int8)
        battle.order, battle.turn = unit_id, 0
        observation.mask(battle, self.tables, self[unit_id].team, legal)
        return legal

    def targets(self, unit_id, slot):
        return (np.flatnonzero(self.mask(unit_id)[4 * slot : 4 * slot + 4]) + 1).tolist()

    def seen(self, team=0):
        row = np.full(len(GAME.features), np.nan, np.float32)
        observation.observe(self.battle, self.tables, team, row.view(dtype_of(GAME.observation))[0])
        return dict(zip(GAME.features, row.astype(float).round(5).tolist(), strict=True))

    def told(self):
        """The account since this was last asked."""
        return [line.text for beat in self._narrator.beats(take_events(self._log)) for line in beat.lines]
