"""The window, on SDL's dummy display, driven by posted events and a clock that ticks 50 ms a frame."""

from collections import deque
from contextlib import closing
from dataclasses import replace

import gymnasium as gym
import pygame
import pytest

from desktop import desktop
from helpers import CLASSIC, open_batch
from questgym.agents import load_agent
from questgym.envs.crash_loyal.view.controls import Hand
from questgym.envs.darkest_combat.view.drawing import GROUND, x_of
from questgym.envs.display.drawing.canvas import Canvas
from questgym.envs.display.match import Match
from questgym.envs.display.presentation import Scene
from questgym.envs.display.screens import window as window_module
from questgym.envs.display.screens.screen import Quit
from questgym.envs.display.screens.window import Window


def key(code, scancode=0):
    return pygame.KEYDOWN, {"key": code, "scancode": scancode, "mod": 0}


def digit(number):
    return key(ord(str(number)), getattr(pygame, f"KSCAN_{number}"))


def click(x, y, button=pygame.BUTTON_LEFT):
    return pygame.MOUSEBUTTONDOWN, {"pos": (x, y), "button": button}


def frames(count):
    return [None] * count


def drive(script, playing=False, seed=1, env_id=CLASSIC):
    """One item of the script for each frame (when playing, each frame with a menu). Gives the scenes drawn."""
    batch, script, scenes = open_batch(env_id, 1), deque([*script, (pygame.WINDOWCLOSE, {})]), []
    view = batch.game.presentation.view(batch.scenario)

    class Spy:
        size = view.size

        def draw(self, canvas, scene):
            view.draw(canvas, scene)
            scenes.append((scene, [line.text for line in scene.log]))
            if (scene.menu or not playing) and (item := script.popleft()):
                user.post(*item)

    with desktop() as user, closing(Window("test", playing=playing, speed=32 if playing else 1)) as window:
        match = Match(batch, window)
        window.open(None, Spy())
        with pytest.raises(Quit):
            match.play(seed) if playing else match.watch(load_agent("scripted", env_id).actor, seed)
    return scenes


def test_space_pauses_and_goes_on():
    scenes = drive([*frames(20), key(pygame.K_SPACE), *frames(30), key(pygame.K_SPACE), *frames(30)])
    moments = [(len(log), scene.progress) for scene, log in scenes]
    assert len(set(moments[21:52])) == 1
    assert moments[-1] > moments[51]


def test_each_step_key_plays_exactly_one_turn():
    scenes = drive([key(pygame.K_RIGHT), *frames(39)] * 4)
    assert [(len(log), scene.progress) for scene, log in scenes[39::40]] == [(2, 1), (3, 1), (4, 1), (5, 1)]


def test_speed_keys_change_how_far_a_frame_goes():
    slow, plain, fast = (
        drive([first, *frames(8)])[-1][0].progress for first in (key(pygame.K_DOWN), None, key(pygame.K_UP))
    )
    assert slow == pytest.approx(plain / 2)
    assert fast < plain  # Already into the second beat.


def test_q_quits():
    assert len(drive([None, key(pygame.K_q), *frames(20)])) == 2


def turns_of_heroes(scenes):
    return [line for line in scenes[-1][1] if line.startswith(("Vestal", "Crusader"))]


def test_a_person_plays_by_keys_and_what_cannot_be_chosen_is_ignored():
    scenes = drive([digit(1), digit(9), digit(3), key(pygame.K_ESCAPE), digit(2), digit(4), digit(3)], playing=True)
    [turn] = turns_of_heroes(scenes)
    assert "uses Dazzling Light on Bone Soldier #2" in turn


def test_a_person_plays_by_clicking_a_skill_and_then_a_unit():
    third_row, second_row = click(100, 515), click(100, 490)
    script = [third_row, click(0, 0, pygame.BUTTON_RIGHT), second_row, click(x_of(1, 4), GROUND - 50)]
    [turn] = turns_of_heroes(drive([*script, click(x_of(1, 2), GROUND - 50)], playing=True))
    assert "uses Dazzling Light on Bone Defender #1" in turn


def test_a_person_leaves_a_curio_by_key_and_opens_a_door_by_clicking_it():
    scenes = drive([digit(2), click(870, 200)], playing=True, env_id="expedition")
    told = {line for _, log in scenes for line in log}
    assert "They open door 3, to room 1." in told
    assert any(line.startswith("They leave the") for line in told)


def test_human_mode_animates_leaves_a_hosts_events_alone_and_runs_on_once_closed(monkeypatch):
    monkeypatch.setattr(window_module, "has_display", lambda: True)
    pygame.display.init()
    pygame.event.clear()
    pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_q))
    with desktop() as user:
        env = gym.make(CLASSIC, render_mode="human")
        env.reset(seed=1)
        assert [event.key for event in pygame.event.get(pygame.KEYDOWN)] == [pygame.K_q]
        user.post(pygame.WINDOWCLOSE, {})
        env.step(0)
        drawn = user.frames
        env.step(0)
    assert (user.frames, len(user.windows)) == (drawn, 1)
    env.close()
    assert pygame.display.get_init()


def texts_drawn(monkeypatch):
    texts, write = [], Canvas.text
    monkeypatch.setattr(
        Canvas, "text", lambda it, text, *rest, **more: texts.append(text) or write(it, text, *rest, **more)
    )
    return texts


@pytest.mark.parametrize("presses", [0, 1])
def test_a_key_shows_the_return_and_the_probabilities(monkeypatch, presses):
    texts = texts_drawn(monkeypatch)
    drive([*[key(pygame.K_i)] * presses, *frames(30)])
    assert ("Return so far -0.010" in texts) == ("100%" in texts) == bool(presses)


@pytest.mark.parametrize(
    ("env_id", "pointer", "fact"),
    [
        (CLASSIC, (x_of(1, 1), GROUND - 50), "prot 15, dodge"),
        ("escape", (600, 300), "Knife +2"),
        ("arena", (580, 550), "Attacks only towers"),
    ],
)
def test_the_pointer_brings_up_the_figures_of_what_is_under_it(monkeypatch, env_id, pointer, fact):
    batch, texts = open_batch(env_id, 1), texts_drawn(monkeypatch)
    batch.begin([0])
    view = batch.game.presentation.view(batch.scenario)
    scene = Scene(batch.states[0], playing=True, attached=Hand(False) if "arena" in env_id else None)
    for where in ((-1, -1), pointer):
        view.draw(Canvas(view.size), replace(scene, pointer=where))
        assert any(fact in text for text in texts) == (where == pointer)


def test_the_arenas_clock_waits_for_the_player():
    batch, ticks, script = open_batch("arena", 1), [], deque([*frames(30), digit(1), *frames(30), key(pygame.K_q)])

    def on_frame():
        ticks.append(int(batch.states[0].tick))
        return filter(None, [script.popleft()])

    with desktop(on_frame), closing(Window("test", playing=True)) as window, pytest.raises(Quit):
        Match(batch, window).play(0)
    assert set(ticks[:31]) == {0}
    assert ticks[-1] > 20
