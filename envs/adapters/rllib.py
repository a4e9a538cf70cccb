"""The observation that RLlib's action masking wants."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces


class MaskInObservation(gymnasium.ObservationWrapper[dict[str, Any], Any, Any], gymnasium.utils.RecordConstructorArgs):
    """Gives `{"observations": ..., "action_mask": ...}`, both as `float32`. It needs nothing from Ray."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        gymnasium.ObservationWrapper.__init__(self, env)
        mask = spaces.Box(0, 1, (len(env.get_wrapper_attr("action_names")),), np.float32)
        self.observation_space = spaces.Dict(observations=env.observation_space, action_mask=mask)
        self._mask = env.get_wrapper_attr("action_masks")

    def observation(self, observation: Any) -> dict[str, Any]:
        return {"observations": observation, "action_mask": self._mask().astype(np.float32)}
