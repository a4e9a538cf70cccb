"""A batch as one player meets it: one seat is theirs, and the task's opponent plays any other."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..opponents import load_opponent
from ..task import Task
from .actor import Actor, NoMoveError, Turn
from .batch import Batch, Step
from .columns import Columns, Flags
from .dtypes import Command, set_policies
from .kernels import Commands, Observations
from .seeds import scramble

Observer = Callable[[int, Actor, Turn, Commands], object]
"""Told of a seat's moves, before they are played."""
_OPPONENTS_SEED = 2**62  # Past any count of steps, which is what `peek` scrambles with.


class SingleAgentBatch(Batch):
    """With no `size` there is one game, which an opponent sees as no batch. With no `restarts`, all begin together."""

    def __init__(
        self, task: Task, size: int | None = 1, *, threads: int = 1, seat: int = 0, restarts: bool = True
    ) -> None:
        self._count, self._restarts = size, restarts
        self.opponents: dict[int, Actor] = {}
        """By seat, unless a compiled policy plays there."""
        self._observer: Observer | None = None
        self.left_out: dict[int, tuple[str, str]] | None = None
        """Set it to a dict, and `play_out` gives up a game on a `NoMoveError`, with its failure here by row."""
        super().__init__(task, 1 if size is None else size, threads=threads, seat=seat)

    def set_task(self, task: Task) -> None:
        """An opponent that was named is loaded anew for another scenario, as it may depend on it."""
        others = [seat for seat in range(len(self.game.seats)) if seat != self.seat]
        before = getattr(self, "task", None)
        if task.compiled_opponent:
            self.opponents = {}
        elif others and (
            before is None or before.opponent is not task.opponent or before.scenario is not task.scenario
        ):
            actor = load_opponent(task)
            in_step = self.size == 1 or (self.game.is_simultaneous and not self._restarts)
            self.opponents = {seat: actor.for_games(self._count, in_step) for seat in others}
            self._views = {seat: np.zeros((self.size, len(self.game.features)), np.float32) for seat in others}
            self._restart_opponents()
        policies = [task.compiled_opponent if seat in others else None for seat in range(len(self.game.seats))]
        set_policies(self._setup, self.game, policies)
        for seat in others:
            self._listen_for(seat, self.opponents.get(seat))
        super().set_task(task)

    def _listen_for(self, seat: int, actor: Actor | None) -> None:
        if actor and actor.needs_events:
            self._heard.setdefault(seat, [[]] * self.size)
        else:
            self._heard.pop(seat, None)

    def _restart_opponents(self) -> None:
        """They have not seen these episodes begin, so the next move is as a first one."""
        self._unmet = {seat: np.ones(self.size, bool) for seat in self.opponents}

    def load(self, state: object, seeds: Sequence[int] | None) -> Commands:
        commands = super().load(state, seeds)
        self._restart_opponents()
        return commands

    def begin_at(self, state: Any = None) -> Observations:
        """Start every game from the game's own record, which the caller has checked, or else from seed 0."""
        self.begin([0] * self.size)
        if state is not None:
            self.states[:] = state
        return self.play(self.commands(Command.LOOK))

    def play(
        self, commands: Commands, observations: Observations | None = None, columns: Columns | None = None
    ) -> Observations:
        """Carry out the player's commands and the opponent's replies, and return what the player then sees."""
        if not self.opponents:
            return self.run(self.seat, commands, observations, columns)
        views = {self.seat: self._fresh(self.rows) if observations is None else observations, **self._views}
        moves = {self.seat: commands}
        while moves:
            self._step_seats(moves, views)
            moves = {
                seat: self._reply(seat, waiting)
                for seat in self.opponents
                if np.count_nonzero(waiting := self._still_in(self.turns == seat))
            }
        if columns:
            self.fill(self.seat, columns)
        return views[self.seat]

    def _step_seats(self, commands: dict[int, Commands], views: dict[int, Observations]) -> None:
        """Each seat that has not seen the last change then looks."""
        for seat, each in commands.items():
            self.run(seat, each, views[seat])
        *earlier, last = commands
        changed = commands[last] != Command.LEAVE
        for seat in earlier:
            changed |= commands[seat] != Command.LEAVE
        looks = self.commands(Command.LOOK, changed)
        for seat in views.keys() - {last}:
            self.run(seat, looks, views[seat])

    def _reset(self, step: Step) -> None:
        for opponent in self.opponents.values():
            opponent.finish(step.ended, step.columns.success)
        super()._reset(step)

    def play_out(self, actor: Actor, seeds: Sequence[int], observer: Observer | None = None) -> None:
        """An episode from each seed, to its end. This is the loop behind every score and every showing."""
        actor, self._observer = actor.for_games(self.size, True), observer
        self._listen_for(self.seat, actor)
        observations, keys, steps = self.begin(seeds), self._slots["seed"].copy(), self.report["steps"]
        starts, active = np.ones((2, self.size), bool)
        never, masks, terminated, truncated = ~starts, self.mask, self.report["terminated"], self.report["truncated"]
        while np.count_nonzero(active):
            turn = Turn(observations, masks, starts, active, keys, steps)
            self.play(self._ask(actor, self.seat, turn), observations)
            starts, active = never, self._still_in(~(terminated | truncated))

    def _still_in(self, games: Flags) -> Flags:
        if self.left_out:
            games[list(self.left_out)] = False
        return games

    def reset_on_next_step(self) -> None:
        """From now on, the player's action in a game that has ended is ignored, and begins an episode."""
        self._setup.autoresets = True

    def _reply(self, seat: int, waiting: Flags) -> Commands:
        steps = self.reports[seat]["steps"]
        starts = waiting & ((steps == 0) | self._unmet[seat])
        if np.count_nonzero(starts):
            self._unmet[seat] &= ~starts
            # Not the episodes' own seeds: the player may be the same kind of agent, seeded with those.
            self._opponents_seeds = scramble(self._slots["seed"], _OPPONENTS_SEED)
        turn = Turn(self._views[seat], self.masks[seat], starts, waiting, self._opponents_seeds, steps)
        return self._ask(self.opponents[seat], seat, turn)

    def _ask(self, actor: Actor, seat: int, turn: Turn) -> Commands:
        if actor.needs_state:
            turn = turn._replace(states=self.peek(seat))
        if actor.needs_events:
            turn = turn._replace(events=self._heard[seat])
            self._heard[seat] = [[] if moves else each for moves, each in zip(turn.active, turn.events, strict=True)]
        try:
            commands = self.check_actions(seat, actor.act(turn), turn.active if self.size > 1 else None)
        except NoMoveError as error:
            if self.left_out is None:
                raise
            self.left_out |= error.failures
            turn = turn._replace(active=self._still_in(turn.active.copy()))
            commands = self.check_actions(seat, error.actions, turn.active)
        if self._observer:
            self._observer(seat, actor, turn, commands)
        return commands
