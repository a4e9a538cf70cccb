"""What every registered id promises about being shown."""

import gc
import tracemalloc

import gymnasium as gym
import numpy as np
import pygame
import pytest
from PIL import Image

from extremes import EXTREMES
from helpers import episode, every_game, legal_actions, open_batch, play, run_python, same
from questgym.agents import load_agent
from questgym.envs.core.registry import REGISTRY
from questgym.envs.display.match import Match
from questgym.envs.display.screens.film import Film
from questgym.envs.display.screens.gif import GifWriter


@every_game
@pytest.mark.parametrize("mode", ["rgb_array", "ansi", "human"])
def test_rendering_never_changes_the_game(env_id, mode):
    env, rng = gym.make(env_id, render_mode=mode), np.random.default_rng(0)
    steps = [env.reset(seed=1)]
    expected = episode(gym.make(env_id), 1, steps=40)
    while len(steps) < len(expected):
        assert same(env.render(), env.render())
        steps.append(env.step(legal_actions(env.unwrapped.action_masks(), rng)))
    assert same(steps, expected)
    env.close()


@every_game
def test_frames_are_fresh_uint8_arrays_of_one_size_in_every_scenario(env_id):
    frames = []
    for scenario in [REGISTRY[env_id].scenario, *EXTREMES[REGISTRY[env_id].game.name]]:
        env = gym.make(env_id, scenario=scenario, render_mode="rgb_array")
        env.reset(seed=0)
        frames.append(env.render())
        play(env)
        frames.append(env.render())
        assert not same(frames[-1], frames[-2])
    assert {(frame.dtype.name, frame.shape) for frame in frames} == {("uint8", (*frames[0].shape[:2], 3))}


def test_frames_need_no_display_or_sound_and_print_nothing():
    code = """
import gymnasium, questgym
from questgym.envs.core.registry import REGISTRY
for env_id in REGISTRY.keys() - {"questgym/CrashLoyal-v0"}:  # Gymnasium says that it is out of date.
    for mode in ("rgb_array", "human"):
        env = gymnasium.make(env_id, render_mode=mode)
        env.reset(seed=0)
        env.step(0)
        env.render()
import pygame
assert not pygame.display.get_init() and not pygame.mixer.get_init()
"""
    done = run_python(code, SDL_VIDEODRIVER=None, DISPLAY=None, WAYLAND_DISPLAY=None, PYGAME_HIDE_SUPPORT_PROMPT=None)
    assert done.stdout + done.stderr == ""


@every_game
def test_environments_disturb_neither_each_other_nor_a_host_that_uses_pygame(env_id):
    pygame.display.init()
    screen = pygame.display.set_mode((30, 20))
    screen.fill("red")
    first, second = (gym.make(env_id, render_mode="rgb_array") for _ in range(2))
    first.reset(seed=0)
    expected = first.render()
    episode(second, 1, steps=5)
    second.render()
    second.close()
    assert pygame.display.get_surface() is screen
    assert screen.get_at((5, 5)) == pygame.Color("red")
    pygame.quit()
    assert same(first.render(), expected)
    play(first, steps=5)
    assert not same(first.render(), expected)


@every_game
def test_a_vector_environment_renders_each_game_as_a_single_one_would(env_id):
    for mode in ("rgb_array", "ansi"):
        native, reference = (gym.make_vec(env_id, 2, how, render_mode=mode) for how in (None, "sync"))
        for envs in (native, reference):
            envs.reset(seed=[3, 4])
            envs.step([0, 0])
        assert same(native.render(), reference.render())


@pytest.mark.parametrize("env_id", ["questgym/DarkestCombatDuel-v0", "questgym/DungeonEscapeSmall-v0"])
def test_recording_streams_to_disk(env_id, tmp_path):
    batch, path, held = open_batch(env_id, 1), tmp_path / "episode.gif", []
    view = batch.game.presentation.view(batch.scenario)
    with path.open("wb") as file:
        screen = Film(GifWriter(file), "", speed=12, scale=0.5)
        tracemalloc.start()
        try:
            for _ in range(2):  # The same episode twice over, so that every cache is full after the first.
                Match(batch, screen).watch(load_agent(list(batch.game.policies)[-1], env_id).actor, 0)
                gc.collect()
                held.append((tracemalloc.get_traced_memory()[0], file.tell()))
        finally:
            tracemalloc.stop()
    assert held[1][1] > held[0][1]
    one_frame = 3 * view.size[0] * view.size[1] / 4
    assert held[1][0] - held[0][0] < one_frame + 20_000
    with Image.open(path) as gif:
        assert gif.n_frames > 1
