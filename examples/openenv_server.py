"""Any id's text form as an OpenEnv environment, served on this machine alone.

Usage: python examples/openenv_server.py [ID] [PORT] [graded]. It needs openenv 0.10.
"""

import sys
import uuid
from functools import partial
from typing import Any

import uvicorn
from openenv.core.env_server import Action, Environment, Observation, State, create_app

from questgym.agents import make_text


class Reply(Action):
    reply: str


class Turn(Observation):
    text: str
    moves: list[str]
    is_success: bool
    instructions: str = ""
    """The system prompt, which comes with an episode's first turn."""
    invalid_reply: bool = False
    regret: float | None = None


class QuestGymEnvironment(Environment[Reply, Turn, State]):
    """The keywords are `make_text`'s."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, env_id: str, **keywords: Any) -> None:
        super().__init__()
        self._env, self._state = make_text(env_id, **keywords), State()

    def reset(self, seed: int | None = None, episode_id: str | None = None, **kwargs: Any) -> Turn:
        text, info = self._env.reset(seed=seed)
        self._state = State(episode_id=episode_id or str(uuid.uuid4()))
        return Turn(text=text, instructions=self._env.instructions, **info)

    def step(self, action: Reply, timeout_s: float | None = None, **kwargs: Any) -> Turn:
        text, reward, terminated, truncated, info = self._env.step(action.reply)
        self._state.step_count += 1
        return Turn(text=text, reward=reward, done=terminated or truncated, **info)

    @property
    def state(self) -> State:
        return self._state

    def close(self) -> None:
        self._env.close()


if __name__ == "__main__":
    env_id, port = (*sys.argv[1:3], *("questgym/DarkestCombatDuel-v0", 8000)[len(sys.argv) - 1 :])
    make = partial(QuestGymEnvironment, env_id, graded="graded" in sys.argv[3:])
    make().close()  # It is checked and solved before the first client waits for it.
    uvicorn.run(create_app(make, Reply, Turn, max_concurrent_envs=64), host="127.0.0.1", port=int(port))
