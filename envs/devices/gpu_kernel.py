"""A thread of the GPU for each game. A kernel runs on a card only once it has played there as the processor does."""

import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from ..core import metering
from ..core.batch.batch import Batch
from ..core.batch.dtypes import EVERY_SEAT, Command, set_policies
from ..core.compile import ptx
from ..core.compile.cache import cached_text
from ..core.compile.decorators import UNCOMPILED, inlined_rule, named_for
from ..core.errors import QuestGymError
from ..core.game import Game
from ..core.records import dtype_of
from ..core.task import Task
from .driver import Card
from .step import Arguments, Fault, Order, guarded_step

BLOCK = 64
TRIAL_GAMES, TRIAL_STEPS = 300, 400
KERNELS: dict[tuple[Game, int, int], "GpuKernel"] = {}


@cache
def thread_rule(game: Game, width: int) -> Callable[..., None]:
    play, is_due = guarded_step(game, width)
    observation_dtype = dtype_of(game.observation)

    @inlined_rule
    @named_for(f"{game.name} {width}")
    def thread(block: int, lane: int, arguments: Arguments) -> None:
        i = block * BLOCK + lane
        if i < len(arguments.slots) and is_due(i, arguments):
            play(i, arguments.slots[i:], arguments.observations.view(observation_dtype)[i * width :], arguments)

    return thread


class GpuKernel:
    def __init__(self, game: Game, width: int, card: Card) -> None:
        rule, example, self.card = thread_rule(game, width), Arguments.example(game), card
        self._axes = [ptx.given_axes(each) for each in example]

        def build() -> str:
            return ptx.assembly(ptx.optimised(rule, example, game.checked))

        text, folder = cached_text(rule, example, f"{game.title} for the GPU", game.checked, build)
        with card:
            self._function = card.load(text, ptx.ENTRY)
        self.trust = (
            folder and folder / f"{zlib.crc32(f'{text} {card.name} {card.driver_version}'.encode()):08x}.trusted"
        )

    def launch(self, arguments: Arguments, address_of: Callable[[Any], int], stream: int) -> None:
        """The arrays are the card's, of any library's. Records may be rows of bytes."""
        if metering.meter:
            metering.meter.start_workers()
        parameters = []
        for each, axes in zip(arguments, self._axes, strict=True):
            parameters += [each] if axes is None else [address_of(each), *(each.shape[axis] for axis in axes)]
        with self.card:
            self.card.launch(self._function, -(-arguments.slots.shape[0] // BLOCK), BLOCK, stream, parameters)


def gpu_kernel(task: Task, width: int, index: int) -> GpuKernel:
    """For the card of that index."""
    if UNCOMPILED:
        raise QuestGymError("rules cannot run on a GPU under NUMBA_DISABLE_JIT")
    if (key := (task.game, width, index)) not in KERNELS:
        kernel = GpuKernel(task.game, width, Card(index))
        if not (kernel.trust and kernel.trust.exists()):
            with kernel.card:
                _try_beside_the_processor(kernel, task, width)
            if kernel.trust:
                with suppress(OSError):
                    kernel.trust.touch()
        KERNELS[key] = kernel
    return KERNELS[key]


def _try_beside_the_processor(kernel: GpuKernel, task: Task, width: int) -> None:
    """With shaping, both kinds of reset, redraws, a few masked actions, and each built-in opponent in turn."""
    game, card, rng, policies = task.game, kernel.card, np.random.default_rng(0), list(task.game.policies)
    task = replace(task, shaping=1.0, shaping_discount=0.99, max_episode_steps=None)
    batch = Batch(task, TRIAL_GAMES, seat=EVERY_SEAT if width > 1 else 0)
    batch.setups["autoresets"], commands, columns = True, batch.begin_commands(range(TRIAL_GAMES)), batch.columns()
    faults, seen = np.zeros(len(Fault), np.int64), np.empty((batch.rows, len(game.features)), np.float32)
    ours = Arguments(
        faults, 0, 0, batch.slots, batch.setups, batch.levels, commands, seen, *columns.arrays, batch.report
    )

    def play_both(order: Order, new_commands: Any, watched: int = 1 << Fault.UNSOUND) -> None:
        commands[:] = new_commands
        for each in (commands, batch.setups):
            card.write(addresses[id(each)], each)
        kernel.launch(ours._replace(order=order, watched=watched), lambda each: addresses[id(each)], 0)
        batch.play(commands, seen, columns)
        for name in ("slots", "observations", "masks", "numbers", *["rewards", "flags"] * (order != Order.RESTART)):
            array = getattr(ours, name)
            if card.read(addresses[id(array)], array.nbytes) != array.tobytes():
                raise QuestGymError(
                    f"{game.title} will not run on this {card.name}: its {name} are not the processor's"
                )

    with ExitStack() as stack:
        addresses = {id(each): stack.enter_context(card.room_for(each)) for each in ours if hasattr(each, "shape")}
        for step in range(TRIAL_STEPS):
            opponent = policies[step * len(policies) // TRIAL_STEPS] if width == 1 else None
            set_policies(batch.setups[0], game, [None, *[opponent] * (len(game.seats) - 1)])
            if step == 0:
                play_both(Order.OBEY, commands, watched=0)
            elif step % 50 == 0:
                play_both(Order.OBEY, Command.REDRAW)
            play_both(Order.ACT, (rng.random(batch.mask.shape) + 0.9 * batch.mask).argmax(axis=1))
            if step % 3 == 0:
                play_both(Order.RESTART, batch.commands(Command.BEGIN_NEXT, batch.ended))
