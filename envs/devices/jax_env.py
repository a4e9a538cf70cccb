"""The step as pure JAX functions. Each calls back into a kernel: the GPU's, or a loop on the processor."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from gymnasium import spaces
from jax.experimental.buffer_callback import buffer_callback

from ..adapters.base_env import Described, observation_space
from ..adapters.simulator import compiled_batch
from ..core import metering
from ..core.batch.actions import is_integer
from ..core.batch.dtypes import REPORT, Command, busy_bytes
from ..core.batch.kernels import AHEAD
from ..core.batch.seeds import seed_keys
from ..core.batch.threads import ALONE, Tally, ThreadPool, cores, leave, next_rows
from ..core.compile.cache import compile_kernel
from ..core.compile.decorators import named_for
from ..core.compile.intrinsics import prefetch
from ..core.errors import QuestGymError
from ..core.game import Game
from ..core.records import dtype_of
from ..core.task import Task
from .gpu_kernel import gpu_kernel
from .step import Arguments, Fault, Order, guarded_step

_ON_THE_PROCESSOR = 1  # As DLPack numbers devices.
_GAMES_FOR_A_THREAD = 1024
_Like: Any = jax.ShapeDtypeStruct


class State(NamedTuple):
    """One game. For all seats, every array but `games` and `level` has a first axis of seats."""

    games: jax.Array
    """What `get_state` gives for one game, in 32-bit words."""
    observation: jax.Array
    action_mask: jax.Array
    reward: jax.Array
    """Of the step that led here."""
    terminated: jax.Array
    truncated: jax.Array
    is_success: jax.Array
    to_move: jax.Array
    level: jax.Array


@cache
def loop_kernel(game: Game, width: int) -> Callable[..., None]:
    (play, is_due), observation_dtype = guarded_step(game, width), dtype_of(game.observation)
    fetch, busy, seen_bytes = game.rules.fetch, busy_bytes(game), width * observation_dtype.itemsize

    @named_for(f"{game.name} {width}")
    def run(launches: tuple[Arguments, Arguments], count: int, tally: Tally, leads: bool) -> None:
        """Each few games go through so many launches, while they are still in the cache."""
        slots, seen = launches[0].slots, launches[0].observations.view(observation_dtype)
        low, high = next_rows(tally, 0, 0, len(slots))
        while low < high:
            for turn in range(count):
                given = launches[turn]
                for i in range(max(low, 0), high):
                    if turn == 0:
                        ahead = min(i + AHEAD, len(slots) - 1)
                        prefetch(seen[ahead * width, 0], seen_bytes)
                        prefetch(slots[ahead], busy)
                        fetch(slots[ahead].state)
                    if is_due(i, given):
                        play(i, slots[i:], seen[i * width :], given)
            low, high = next_rows(tally, low, high, len(slots))
        leave(tally, len(slots), leads)

    return compile_kernel(run, ((Arguments.example(game),) * 2, 1, ALONE, True), f"{game.title} for JAX", game.checked)


class JaxEnv(Described):
    def __init__(self, env_id: str, all_seats: bool, autoreset: bool, **keywords: Any) -> None:
        self._batch = batch = compiled_batch(Task.of(env_id, **keywords), all_seats, keywords, "in JAX the")
        if batch.task.strict:
            raise QuestGymError("a JAX function cannot raise, so it takes no strict")
        self._seats, self._autoresets = (batch.width,) * bool(all_seats), autoreset
        self._example = Arguments.example(batch.game)
        self.single_observation_space = observation_space(batch.game)
        self.single_action_space = spaces.Discrete(len(self.action_names))
        self._pool = cache(lambda games: ThreadPool(games, min(games // _GAMES_FOR_A_THREAD, cores()) or 1))
        cards = [each.local_hardware_id for each in jax.local_devices() if each.platform == "gpu"]
        self._kernels = {index: gpu_kernel(batch.task, batch.width, index) for index in cards}
        if not cards:
            loop_kernel(batch.game, batch.width)  # Now, and not in one of XLA's threads.
        with jax.ensure_compile_time_eval():
            self._tables = [
                jnp.array(each.view(np.uint32).reshape(len(each), -1)) for each in (batch.setups, batch.levels)
            ]
        self._begin, self._act = self._function(Order.OBEY, 0), self._function(Order.ACT, 1 << Fault.UNSOUND)
        self._redraw = self._function(Order.OBEY, 1 << Fault.UNSOUND)

    def init(self, key: Any) -> State:
        """From a random key; or from an integer, the game that every other form gives for that seed."""
        games = self._seeded(jnp.zeros(self._batch.slots.itemsize // 4, jnp.uint32), key)
        return self._begin(games, jnp.full(self._seats, Command.BEGIN.value, jnp.int32))

    def step(self, state: State, action: Any) -> State:
        """A game stands still, with no reward, if it has ended or the action is outside the space."""
        action = jnp.asarray(action)
        if action.shape != self._seats or not jnp.issubdtype(action.dtype, jnp.integer):
            got = f"{action.dtype} in {action.shape}; for a batch, use jax.vmap"
            raise QuestGymError(f"step takes one game's action, as an integer in the shape {self._seats}, not {got}")
        action = jnp.where(action.astype(jnp.int32) == action, action.astype(jnp.int32), -1)
        return self._act(self._games_of(state, "step"), action)

    def redraw(self, state: State, key: Any) -> State:
        """With other luck to come, and other hidden facts. What the player sees is the same."""
        games = self._seeded(self._games_of(state, "redraw"), key)
        return self._redraw(games, jnp.full(self._seats, Command.REDRAW.value, jnp.int32))._replace(reward=state.reward)

    def _games_of(self, state: State, taker: str) -> jax.Array:
        games: Any = getattr(state, "games", None)
        if getattr(games, "shape", None) != (self._batch.slots.itemsize // 4,) or games.dtype != jnp.uint32:
            what = f"the state of one game of {self._batch.game.title}; for a batch, use jax.vmap"
            raise QuestGymError(f"{taker} takes {what}")
        return jnp.asarray(games)

    def _seeded(self, games: jax.Array, key: Any) -> jax.Array:
        if isinstance(key, int | np.integer):
            words = jnp.asarray(seed_keys([int(key)]).view(np.uint32))
        elif is_integer(key):
            words = jnp.stack([key, key >> 16 >> 16]).astype(jnp.uint32)
        else:
            words = jax.random.bits(key, (2,), jnp.uint32)
        place = self._batch.slots.dtype.fields["seed"][1] // 4  # type: ignore[index]
        return games.at[place : place + 2].set(words & jnp.array([0xFFFFFFFF, 0x7FFFFFFF], jnp.uint32))

    def _function(self, order: Order, watched: int) -> Callable[[jax.Array, jax.Array], State]:
        """Under `vmap`, it is called once for all the games, and the tables are not repeated."""

        @jax.custom_batching.custom_vmap
        def run(games: jax.Array, commands: jax.Array, setups: jax.Array, levels: jax.Array) -> State:
            return self._run(order, watched, games, commands, setups, levels)

        @run.def_vmap
        def run_all(size: int, is_batched: list[bool], games: jax.Array, commands: jax.Array, *tables: Any) -> Any:
            pairs = zip((games, commands), is_batched, strict=False)
            state = run(*(each if has else jnp.broadcast_to(each, (size, *each.shape)) for each, has in pairs), *tables)
            return state, jax.tree.map(lambda _: True, state)

        jitted = jax.jit(run)
        return lambda games, commands: jitted(games, commands, *self._tables)

    def _run(self, order: Order, watched: int, games: jax.Array, commands: jax.Array, *tables: jax.Array) -> State:
        game, axes = self._batch.game, games.shape[:-1]
        count, rows = math.prod(axes), math.prod(axes) * self._batch.width
        shapes = (
            _Like((count, games.shape[-1]), np.uint32),
            _Like((rows, len(game.features)), np.float32),
            _Like((rows, 2), np.uint32),
            _Like((5, rows), np.bool_),
            _Like((rows, len(game.action_names)), np.int8),
            _Like((len(game.info_fields) + 1, rows, 2), np.int32),
            _Like((rows, REPORT.itemsize), np.uint8),
            _Like((len(Fault), 2), np.int32),
        )
        call = buffer_callback(partial(self._call, order, watched), shapes, input_output_aliases={0: 0})
        wide = jnp.stack([commands, commands >> 31], -1).reshape(rows, 2)  # JAX has no 64-bit numbers by default.
        after, observations, rewards, flags, masks, numbers, *_ = call(games.reshape(shapes[0].shape), wide, *tables)
        outputs = observations, masks, _single(rewards), flags[0], flags[1], flags[3], flags[4]
        by_seat = (each.reshape(*axes, *self._seats, *each.shape[1:]) for each in outputs)
        return State._make((after.reshape(games.shape), *by_seat, numbers[-1, :: self._batch.width, 0].reshape(axes)))

    def _call(
        self, order: Order, watched: int, context: Any, outputs: Any, _: Any, commands: Any, *tables: Any
    ) -> None:
        if metering.meter:
            metering.meter.start_workers()
        (slots, *columns, faults), (kind, index) = outputs, commands.__dlpack_device__()
        if not slots.shape[0]:
            return
        given = Arguments._make((faults, int(order), watched, slots, *tables, commands, *columns))
        if kind == _ON_THE_PROCESSOR:  # The kernel takes no read-only arrays.
            given = given._replace(
                setups=self._batch.setups, levels=self._batch.levels, commands=np.asarray(commands).copy()
            )
            given = Arguments(*map(_as_typed, given, self._example))
        launches = given, given._replace(order=Order.RESTART.value, watched=0)
        count = 2 if self._autoresets and order == Order.ACT else 1
        if kind == _ON_THE_PROCESSOR:
            self._pool(slots.shape[0]).run(loop_kernel(self._batch.game, self._batch.width), launches, count)
        else:
            for each in launches[:count]:
                self._kernels[index].launch(each, lambda it: it.__cuda_array_interface__["data"][0], context.stream)


def _as_typed(buffer: Any, example: Any) -> Any:
    """A view. Items that are wider than JAX has take up the buffer's last axis."""
    if isinstance(buffer, int):
        return buffer
    return np.asarray(buffer).view(example.dtype).reshape(buffer.shape[: example.ndim])


def _single(words: jax.Array) -> jax.Array:
    """From doubles, as pairs of words."""
    with jax.enable_x64(True):
        return jax.lax.bitcast_convert_type(words, jnp.float64).astype(jnp.float32)
