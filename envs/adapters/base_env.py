"""What every environment offers besides its library's own interface."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike

from ..core.batch.batch import Batch
from ..core.batch.threads import Lock, in_turn
from ..core.errors import QuestGymError, brief, unknown, warn
from ..core.game import Game
from ..core.task import Task
from ..display.renderer import Renderer, checked_frame_size

METADATA: dict[str, Any] = {"render_modes": ["human", "rgb_array", "ansi"], "render_fps": 2}


def observation_space(game: Game) -> spaces.Space[Any]:
    features = game.features.values()
    low = np.array([feature.low / feature.scale for feature in features], np.float32)
    high = np.array([feature.high / feature.scale for feature in features], np.float32)
    return spaces.Box(low, high, dtype=np.float32)


def warn_of_options(options: Iterable[str] | None, known: Iterable[str] = ()) -> None:
    # PettingZoo's own tests pass a key called "options".
    if ignored := [key for key in options or () if key not in (*known, "options")]:
        warn(f"reset ignores the options {brief(ignored)}; a game's parameters are changed by scenario=")


def level_in(options: Mapping[str, Any] | None, *others: str) -> Any:
    """The level that the options of a `reset` choose, if any."""
    warn_of_options(options, ["level", *others])
    return (options or {}).get("level")


def _settable(name: str) -> property:
    return property(
        lambda env: getattr(env._batch.task, name),
        lambda env, value: env._set(name, value),
        doc="The keyword of this name. Setting it takes effect at once.",
    )


class Described:
    """What an environment and a simulator both tell of their game."""

    _batch: Batch

    @property
    def task(self) -> Task:
        return self._batch.task

    @property
    def scenario(self) -> Any:
        """The typed scenario that is being played: with levels, that of the first game's episode."""
        return self._batch.scenario

    @property
    def levels(self) -> tuple[Any, ...]:
        """The typed scenarios that an episode may have."""
        return tuple(self._batch.task.levels)

    @property
    def action_names(self) -> tuple[str, ...]:
        return self._batch.game.action_names

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(self._batch.game.features)

    def features(self, obs: ArrayLike | dict[str, Any]) -> dict[str, Any]:
        """An observation's values by name: floats for one observation, and columns for a batch."""
        array = np.asarray(obs["observation"] if isinstance(obs, dict) else obs)
        names = self._batch.game.features
        if array.shape[-1:] != (len(names),):
            raise QuestGymError(f"an observation has {len(names)} features, not the shape {array.shape}")
        return dict(zip(names, array.tolist() if array.ndim == 1 else np.moveaxis(array, -1, 0), strict=True))

    def quantities(self, obs: ArrayLike | dict[str, Any]) -> dict[str, Any]:
        """The same in the game's own units, such as HP, where `features` has them scaled for a network."""
        scales = self._batch.game.features
        return {
            name: np.round(np.multiply(each, scales[name].scale), 4).tolist()
            for name, each in self.features(obs).items()
        }


class BaseEnv(Described):
    _begun = False

    strict, opponent = _settable("strict"), _settable("opponent")
    shaping, shaping_discount = _settable("shaping"), _settable("shaping_discount")
    max_episode_steps = _settable("max_episode_steps")

    @in_turn
    def _set(self, name: str, value: Any) -> None:
        self._batch.set_task(replace(self._batch.task, **{name: value}))

    @property
    def _lock(self) -> Lock:
        return self._batch.lock

    def _require_reset(self) -> None:
        if not self._begun:
            raise ResetNeeded("call reset() first")

    def _not_running(self) -> ResetNeeded:
        return ResetNeeded(f"call reset() {'again: the episode is over' if self._begun else 'before step()'}")

    def _start_rendering(self, render_mode: str | None, modes: list[str], frame_size: object) -> None:
        if render_mode is not None and render_mode not in modes:
            raise QuestGymError(unknown("render_mode", str(render_mode), modes))
        self.render_mode = render_mode
        batch, size = self._batch, checked_frame_size(frame_size, render_mode)
        self._renderers = [Renderer(batch, i, render_mode, size) for i in range(batch.size)] if render_mode else []
        batch.listeners = self._renderers

    @in_turn
    def _render_all(self) -> list[Any]:
        return [renderer.render() for renderer in self._renderers]

    @in_turn
    def _close(self) -> None:
        self._batch.close()
        for renderer in self._renderers:
            renderer.close()


class OneGameEnv(BaseEnv):
    @in_turn
    def get_state(self) -> Any:
        """A copy of the game in progress, dice included, for `set_state`."""
        self._require_reset()
        return self._batch.get_state()[0]

    def render(self) -> Any:
        self._require_reset()
        return next(iter(self._render_all()), None)

    def close(self) -> None:
        self._close()
