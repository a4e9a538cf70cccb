"""An expedition that a test can set up and step by hand, through the compiled rules."""

import numpy as np

from questgym.envs.core.batch.dtypes import Command
from questgym.envs.core.batch.single_agent import SingleAgentBatch
from questgym.envs.core.scenario.loading import load_scenario
from questgym.envs.core.task import Task
from questgym.envs.darkest_expedition.game import GAME
from questgym.envs.darkest_expedition.state import Stage
from questgym.envs.darkest_expedition.view.narration import Narrator

PARTY = 'heroes=["crusader", "highwayman", "plague_doctor", "vestal"]'
HARMLESS = ('monsters=["bone_soldier"]', "classes.bone_soldier.hp=1", "classes.bone_soldier.damage=[0, 0]")


class Delve:
    def __init__(self, *changes, scenario="classic", seed=0):
        self.scenario = load_scenario(GAME, scenario, (PARTY, *changes))
        self.batch, self.events = SingleAgentBatch(Task.of("expedition", scenario=self.scenario)), []
        self.batch.listeners = [self]
        self.batch.begin([seed])
        self.it, self.heroes = self.batch.states[0], self.batch.states[0].battle.units[:4]

    def restart(self):
        pass

    def hear(self, events):
        self.events += [event for event in events if event.kind >= 0]

    def step(self, *actions):
        for action in actions:
            self.look()
            self.batch.play(np.array([action], np.int64))
        return float(self.batch.report["reward"][0])

    def look(self):
        return dict(zip(GAME.features, self.batch.play(self.batch.commands(Command.LOOK))[0].tolist(), strict=True))

    @property
    def legal(self):
        self.look()
        return np.flatnonzero(self.batch.mask[0]).tolist()

    def go_to(self, stage):
        """By first legal actions, which leave curios, press on and take the easy door. Gives the reward."""
        reward = self.step(self.legal[0])
        while self.it.stage != stage:
            assert not self.batch.ended[0]
            reward += self.step(self.legal[0])
        return reward

    def fight(self):
        while self.it.stage == Stage.BATTLE and not self.batch.ended[0]:
            self.step(self.legal[0])

    def told(self):
        events, self.events = self.events, []
        return [line.text for beat in Narrator(self.scenario).beats(events) for line in beat.lines]
