"""A batch's games as torch tensors: in a GPU's memory, or in the batch's own."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np
import torch
from gymnasium.error import ResetNeeded

from ..core.batch.actions import checked_actions
from ..core.batch.batch import Batch
from ..core.batch.columns import Flags
from ..core.batch.dtypes import EVERY_SEAT, REPORT, Command
from ..core.batch.kernels import Commands
from ..core.errors import QuestGymError, brief
from ..core.records import Records, record_dtype
from ..core.task import Task
from .gpu_kernel import gpu_kernel
from .step import Arguments, Fault, Order

_CHOICES = record_dtype(seed=np.int64, level=np.int64, keeps_level=np.bool_)
_FAULT_BUFFERS: list[torch.Tensor] = []
"""They are never freed, since a kernel may write to one after its batch is gone."""


class Outputs(NamedTuple):
    """Of tensors, with a row for each seat of each game."""

    observations: Any
    columns: Any


class TorchBatch(ABC):
    """Unless it is to `copy`, each call writes over the outputs of the last. `batch` says what is played."""

    def __init__(self, batch: Batch, device: torch.device, copy: bool) -> None:
        self.batch, self.device, self._copies = batch, device, copy
        self.must_reset = False
        """Whether it is an error to step a game that has ended."""

        def tensor_like(array: Any) -> torch.Tensor:
            return torch.empty(array.shape, dtype=torch.from_numpy(array).dtype, device=device)

        observations = torch.empty(batch.rows, len(batch.game.features), dtype=torch.float32, device=device)
        self.outputs = Outputs(observations, batch.columns().map(tensor_like))

    def _next_outputs(self) -> Outputs:
        if self._copies:
            self.outputs = Outputs(
                torch.empty_like(self.outputs.observations), self.outputs.columns.map(torch.empty_like)
            )
        return self.outputs

    @property
    @abstractmethod
    def reports(self) -> torch.Tensor:
        """Each row's `REPORT` in bytes, between `act` and `restart`."""

    @abstractmethod
    def begin(self, seeds: Sequence[int | None], where: Flags | None = None, level: Any = None) -> Outputs: ...

    @abstractmethod
    def act(self, actions: Any) -> Outputs: ...

    @abstractmethod
    def restart(self) -> None:
        """Begin again where the outputs say that a game has ended. Their rewards and endings stay as they are."""

    @abstractmethod
    def load(self, state: object, seeds: Sequence[int] | None) -> Outputs: ...

    def get_state(self) -> Records:
        return self.batch.get_state()

    def level_of(self, game: int) -> int:
        return self.batch.level_of(game)

    def catch_up(self) -> None:  # noqa: B027
        """Wait for the steps so far, raise their faults, and take over any change to the batch's task."""


class CpuBatch(TorchBatch):
    @property
    def reports(self) -> torch.Tensor:
        return _bytes_of(self.batch.report)

    def begin(self, seeds: Sequence[int | None], where: Flags | None = None, level: Any = None) -> Outputs:
        return self._run(self.batch.begin_commands(seeds, where, level))

    def act(self, actions: Any) -> Outputs:
        if self.must_reset and (ended := self.batch.ended).any():
            raise _reset_needed(int(ended.argmax()))
        return self._run(self.batch.check_actions(self.batch.seat, actions))

    def restart(self) -> None:
        batch, (observations, columns) = self.batch, self.outputs
        if (ended := batch.ended).any():
            batch.play(batch.commands(Command.BEGIN_NEXT, ended), observations.numpy(), new := batch.columns())
            for ours, theirs in (
                (columns.masks, new.masks),
                (columns.to_move, new.to_move),
                (columns.numbers, new.numbers),
            ):
                ours.numpy()[:] = theirs

    def load(self, state: object, seeds: Sequence[int] | None) -> Outputs:
        return self._run(self.batch.load(state, seeds))

    def _run(self, commands: Commands) -> Outputs:
        observations, columns = outputs = self._next_outputs()
        self.batch.play(commands, observations.numpy(), columns.map(torch.Tensor.numpy))
        return outputs


class GpuBatch(TorchBatch):
    """`act` and `restart` never wait for the card. A fault is raised by the first call that can know of it."""

    def __init__(self, batch: Batch, device: torch.device, copy: bool) -> None:
        refuse_for_a_gpu(batch.task, batch.seat == EVERY_SEAT)
        if batch.listeners:
            raise QuestGymError("games on a GPU cannot be rendered; give one from get_state to a single environment")
        self._kernel = gpu_kernel(batch.task, batch.width, device.index or 0)
        try:
            super().__init__(batch, device, copy)
            self._slots = torch.zeros(batch.slot_bytes.shape, dtype=torch.uint8, device=device)
            self._reports = torch.zeros(batch.rows, REPORT.itemsize, dtype=torch.uint8, device=device)
            self._setups, self._levels = (
                _bytes_of(each).to(device, copy=True) for each in (batch.setups, batch.levels)
            )
        except torch.OutOfMemoryError:
            size = batch.slots.nbytes + 4 * batch.rows * len(batch.game.features)
            raise QuestGymError(f"{batch.size:,} games need {size / 1e9:.1f} GB, which {device} lacks") from None
        self._faults = torch.zeros(len(Fault), dtype=torch.int64, device="cpu").pin_memory()
        _FAULT_BUFFERS.append(self._faults)  # The card writes straight into it.

    def __reduce__(self) -> NoReturn:
        raise QuestGymError("games on a GPU cannot be copied or pickled; use get_state and set_state")

    @property
    def reports(self) -> torch.Tensor:
        return self._reports

    def begin(self, seeds: Sequence[int | None], where: Flags | None = None, level: Any = None) -> Outputs:
        self.catch_up()
        commands = self.batch.begin_commands(seeds, where, level, choices := np.zeros(self.batch.size, _CHOICES))
        is_seeded = commands[:: self.batch.width] == Command.BEGIN.value
        for name, rows in (
            ("seed", is_seeded),
            ("level", choices["keeps_level"]),
            ("keeps_level", choices["keeps_level"]),
        ):
            self._field(name)[np.flatnonzero(rows)] = _bytes_of(choices[name][rows]).to(self.device)
        return self._launch(Order.OBEY, torch.from_numpy(commands).to(self.device), self._next_outputs())

    def act(self, actions: Any) -> Outputs:
        self._raise_faults()
        batch = self.batch
        shape = (batch.size, batch.width) if batch.seat == EVERY_SEAT else (batch.size,)
        if not (torch.is_tensor(actions) and actions.device.type == self.device.type):
            actions = torch.from_numpy(checked_actions(batch.game, actions, *shape)).view(shape)
        if actions.shape != shape or actions.is_floating_point() or actions.is_complex() or actions.dtype == torch.bool:
            got = f"{actions.dtype} in {tuple(actions.shape)}"
            raise QuestGymError(f"expected an integer for each action, in the shape {shape}, not {got}")
        commands = actions.to(self.device, torch.int64).reshape(-1).contiguous()
        is_aligned = commands.data_ptr() % 16 == 0
        return self._launch(Order.ACT, commands if is_aligned else commands.clone(), self._next_outputs())

    def restart(self) -> None:
        self._launch(Order.RESTART, self._setups, self.outputs)

    def load(self, state: object, seeds: Sequence[int] | None) -> Outputs:
        self.catch_up()
        commands = torch.from_numpy(self.batch.load(state, seeds)).to(self.device)
        self._slots.copy_(torch.from_numpy(self.batch.slot_bytes))
        return self._launch(Order.OBEY, commands, self._next_outputs())

    def get_state(self) -> Records:
        self.catch_up()
        return self.batch.signed(self._slots.to("cpu", copy=True).numpy().view(self.batch.slots.dtype)[:, 0])

    def level_of(self, game: int) -> int:
        return int(self._field("level")[game].view(torch.int64))

    def catch_up(self) -> None:
        self._setups.copy_(_bytes_of(self.batch.setups))
        torch.cuda.synchronize(self.device)
        self._raise_faults()

    def _field(self, name: str) -> torch.Tensor:
        dtype, offset = self.batch.slots.dtype.fields[name]  # type: ignore[index, misc]
        return self._slots[:, offset : offset + dtype.itemsize]

    def _launch(self, order: Order, commands: torch.Tensor, outputs: Outputs) -> Outputs:
        watched = 1 << Fault.OUTSIDE | self.batch.task.strict << Fault.MASKED | self.must_reset << Fault.ENDED
        inputs = self._faults, order, watched, self._slots, self._setups, self._levels, commands
        arguments = Arguments._make((*inputs, outputs.observations, *outputs.columns.arrays, self._reports))
        self._kernel.launch(arguments, torch.Tensor.data_ptr, torch.cuda.current_stream(self.device).cuda_stream)
        return outputs

    def _raise_faults(self) -> None:
        if not any(games := self._faults.tolist()):
            return
        torch.cuda.synchronize(self.device)  # Or later steps could report it again.
        self._faults.zero_()
        fault, title = next(each for each in Fault if games[each]), self.batch.game.title
        game, most = games[fault] - 1, len(self.batch.game.action_names) - 1
        if fault == Fault.ENDED:
            raise _reset_needed(game)
        causes = {
            Fault.RAISED: f"a rule of {title} raised an error; run it with device='cpu' to see which",
            Fault.OUTSIDE: f"game {game} stood still, since its action was not a whole number from 0 to {most}",
            Fault.MASKED: f"game {game} played a masked action, and strict=True",
        }
        raise QuestGymError(f"in an earlier step on the GPU, {causes[fault]}")


def refuse_for_a_gpu(task: Task, has_every_seat: bool) -> None:
    if not (has_every_seat or task.opponent is None or task.compiled_opponent):
        names = ", ".join(task.game.policies)
        raise QuestGymError(f"on a GPU the opponent is one of {names}; for another, play it with make_multi_vec")


def checked_device(name: Any) -> torch.device:
    try:
        device = torch.device(name)
    except (RuntimeError, TypeError):
        device = None
    if device is None or device.type not in ("cpu", "cuda"):
        raise QuestGymError(f"a device is cpu, cuda, or a card such as cuda:1, not {brief(name)}")
    if device.type == "cpu":
        return device
    if (device.index or 0) >= (count := torch.cuda.device_count() if torch.cuda.is_available() else 0):
        raise QuestGymError(f"there is no {device} here: torch {torch.__version__} finds {count} GPUs; use cpu")
    return torch.device("cuda", torch.cuda.current_device() if device.index is None else device.index)


def torch_batch(batch: Batch, device: torch.device, copy: bool) -> TorchBatch:
    return (CpuBatch if device.type == "cpu" else GpuBatch)(batch, device, copy)


def _bytes_of(array: Records) -> torch.Tensor:
    return torch.from_numpy(array.view(np.uint8).reshape(len(array), array.itemsize))


def _reset_needed(game: int) -> ResetNeeded:
    return ResetNeeded(f"game {game} is over: call reset(options={{'reset_mask': ...}}) first")
