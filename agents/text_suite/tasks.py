"""The episodes that a card is made from."""

from itertools import count
from typing import NamedTuple

from ...envs.core.batch.seeds import expand_seed
from ...envs.core.task import Task
from ..puzzles import Purpose, fresh_puzzles
from ..solver.anchors import DUEL, SMALL, TEST_PAIRS, TEST_PUZZLES, Anchors

_PUZZLES, _FIRST_SEED = "DarkestCombatPuzzles-v0", 2**59
REPLIES, FEWEST_EPISODES = 3000, 2


class TextTask(NamedTuple):
    env_id: str
    anchors: Anchors
    episodes: int
    """At the default number of `REPLIES`."""
    turns: float
    """With a choice to make, in an episode of fair play."""
    split: str | None = None
    monsters: int = 0

    def episodes_for(self, replies: int) -> int:
        return max(round(self.episodes * replies / REPLIES), FEWEST_EPISODES)

    def planned(self, replies: int, fresh: int | None) -> tuple[Task, list[int]]:
        """With the episodes' seeds. The levels take turns."""
        episodes, task = self.episodes_for(replies), Task.of(self.env_id, split=self.split)
        if fresh is not None and self.monsters:
            puzzles = fresh_puzzles(fresh, min(episodes, len(task.levels)), Purpose.TESTING, self.monsters)
            task = Task.of(self.env_id, levels=puzzles)
        spare, seeds = [list[int]() for _ in task.levels], list[int]()
        candidates = (
            seed for block in count() for seed in expand_seed((_FIRST_SEED + block) << 64 | (fresh or 0), 256)
        )
        while len(seeds) < episodes:
            if waiting := spare[len(seeds) % len(spare)]:
                seeds.append(waiting.pop(0))
            else:
                spare[task.level_of_seed(seed := next(candidates))].append(seed)
        return task, seeds


TEXT_SUITE = {
    "puzzles": TextTask(_PUZZLES, TEST_PUZZLES, 200, 7, "test", monsters=1),
    "pairs": TextTask(_PUZZLES, TEST_PAIRS, 100, 5, "test_pairs", monsters=2),
    "duel": TextTask("DarkestCombatDuel-v0", DUEL, 60, 7),
    "small": TextTask("DungeonEscapeSmall-v0", SMALL, 40, 18),
}
