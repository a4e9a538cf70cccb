"""The two vector environments, with torch tensors in and out. No step depends on what any game has done."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any

import torch
from gymnasium.vector import AutoresetMode

from ..adapters.multi_vector import MultiVectorEnv
from ..adapters.vector import BaseVectorEnv, Flags, GameVectorEnv, Info, Seeds
from ..core.batch.seeds import seeds_for
from ..core.batch.threads import in_turn
from ..core.records import Records
from .torch_batch import GpuBatch, Outputs, checked_device, refuse_for_a_gpu, torch_batch


class TorchVectorEnv(BaseVectorEnv):
    """It comes before one of the two among a class's parents."""

    def __init__(self, device: Any, *arguments: Any, copy: bool = True, **keywords: Any) -> None:
        self.device = checked_device(device)
        super().__init__(*arguments, **keywords)
        self.metadata["torch"], self._mode = True, self.metadata["autoreset_mode"]
        self._batch.setups["autoresets"] = self._mode == AutoresetMode.NEXT_STEP
        self._games = torch_batch(self._batch, self.device, copy)
        self._games.must_reset = self._mode == AutoresetMode.DISABLED
        self._everywhere = torch.ones(self.num_envs, dtype=torch.bool, device=self.device)

    @property
    def scenario(self) -> Any:
        return self.task.levels[self._games.level_of(0)]

    def _set(self, name: str, value: Any) -> None:
        if isinstance(self._games, GpuBatch):
            refuse_for_a_gpu(replace(self.task, **{name: value}), self._batch.width > 1)
        super()._set(name, value)
        self._games.catch_up()

    def reset(self, *, seed: Seeds = None, options: dict[str, Any] | None = None) -> Any:
        on_host = {key: each.numpy(force=True) for key, each in (options or {}).items() if torch.is_tensor(each)}
        return super().reset(seed=seed, options=options and options | on_host)

    def _begin(self, seeds: list[Any], where: Flags | None, level: Any) -> Any:
        chosen = None if where is None else torch.tensor(where, device=self.device)
        return self._first(self._games.begin(seeds, where, level), chosen)

    @in_turn
    def get_state(self) -> Records:
        self._require_reset()
        return self._games.get_state()

    @in_turn
    def set_state(self, state: Any, seed: Any = None) -> Any:
        return self._first(self._games.load(state, None if seed is None else seeds_for(seed, self.num_envs)), None)

    def _first(self, outputs: Outputs, where: Any) -> tuple[Any, Info]:
        self._begun = True
        return self._shaped(outputs.observations), self._tensor_info(outputs.columns, where)

    @in_turn
    def step(self, actions: Any) -> Any:
        self._require_reset()
        observations, columns = self._games.act(actions)
        shaped, finals = self._shaped, {}
        if self._mode == AutoresetMode.SAME_STEP:
            ended = (columns.terminated | columns.truncated)[:: self._batch.width]
            finals = {"final_obs": _where(ended, shaped(observations)), "final_info": self._final_info(columns, ended)}
            finals |= {f"_{key}": ended for key in finals}
            self._games.restart()
        ends = shaped(columns.terminated), shaped(columns.truncated)
        return shaped(observations), shaped(columns.rewards), *ends, self._info_after(columns, finals) | finals

    def _final_info(self, columns: Any, where: Any) -> Info:
        info = {key: _where(where, self._shaped(column)) for key, column in columns.info().items()}
        return info | {f"_{key}": where for key in info}

    def _shaped(self, rows: Any) -> Any:
        return rows

    @abstractmethod
    def _tensor_info(self, columns: Any, where: Any) -> Info: ...

    def _info_after(self, columns: Any, finals: Info) -> Info:
        return self._tensor_info(columns, None)

    def close_extras(self, **kwargs: Any) -> None:
        super().close_extras(**kwargs)
        if hasattr(self, "_games"):
            self._games.catch_up()


class TorchGameVectorEnv(TorchVectorEnv, GameVectorEnv):
    def _tensor_info(self, columns: Any, where: Any) -> Info:
        if where is not None:
            return self._final_info(columns, where)
        info: Info = columns.info()
        return info | {f"_{key}": self._everywhere for key in info}

    def _info_after(self, columns: Any, finals: Info) -> Info:
        """Of the new episode, where one has begun."""
        info = self._tensor_info(columns, None)
        return info | {key: info[key] & ~finals["_final_info"] for key in ("illegal_action", "is_success") if finals}

    @in_turn
    def action_masks(self) -> Any:
        self._require_reset()
        return self._games.outputs.columns.masks != 0


class TorchMultiVectorEnv(TorchVectorEnv, MultiVectorEnv):
    def _shaped(self, rows: Any) -> Any:
        return self._by_seat(rows)

    def _tensor_info(self, columns: Any, where: Any) -> Info:
        return self._info(columns)


def _where(games: Any, values: Any) -> Any:
    """With zeros for the other games."""
    return values.masked_fill(~games.view(-1, *[1] * (values.ndim - 1)), 0)
