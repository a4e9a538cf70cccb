"""A quest that a test can set up and step by hand. It runs the real rules, uncompiled."""

import numpy as np

from loaded_dice import rolls
from questgym.envs.core.events import new_log, take_events
from questgym.envs.core.records import blank
from questgym.envs.core.scenario.loading import load_scenario
from questgym.envs.dungeon_escape import observation, rules
from questgym.envs.dungeon_escape.game import GAME
from questgym.envs.dungeon_escape.mechanics import battle, rider
from questgym.envs.dungeon_escape.state import Quest
from questgym.envs.dungeon_escape.view.narration import Narrator

TRAVEL, EXPLORE, RUN, SMALL, LARGE, KNIFE, CROSSBOW, FLAIL, WHIP, MACE, STAFF, SWORD = range(12)
ILLEGAL = -1
ENEMY, ITEM, WEAPON = 1, 2, 3
GOOD, EVIL = 0, 1


class Adventure:
    def __init__(self, *changes, scenario="classic", weapons=(), **fields):
        scenario = load_scenario(GAME, scenario, changes)
        self.tables, self.quest, self._log = GAME.tabulate(scenario), blank(Quest), new_log(Quest, 200)
        self.narrator = Narrator(scenario)
        rules.start(self.quest, self.tables, self._log)
        self.told()
        for action, modifier in weapons:
            rider.collect(self.quest, action - KNIFE, modifier)
        for name, value in fields.items():
            setattr(self.quest, name, value)

    def __getattr__(self, name):
        return getattr(self.quest, name)

    def facing(self, hp, immune_to=SWORD):
        self.enemy.hp = self.enemy.full_hp = hp
        self.enemy.immunity = immune_to - KNIFE
        return self

    def step(self, action, *values):
        """One step with these rolls; `asked` is then the range that each roll asked for."""
        assert action == ILLEGAL or action in self.legal
        with rolls([rules, battle], *values) as self.asked:
            rules.step(self.quest, self.tables, [action], self._log)
        return self

    @property
    def legal(self):
        mask = np.zeros(12, np.int8)
        observation.mask(self.quest, self.tables, 0, mask)
        return np.flatnonzero(mask).tolist()

    def told(self):
        return [line.text for beat in self.narrator.beats(take_events(self._log)) for line in beat.lines]
