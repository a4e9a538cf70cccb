"""A game with no presentation, or only a part of one, is shown and played all the same."""

import pickle
import re
from dataclasses import replace
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from helpers import episode, every_game, same
from questgym import QuestGymError
from questgym.envs import kit
from questgym.envs.core.registry import find
from questgym.envs.display.defaults import action_menu

STANDOFF = "tests/Standoff-v0"


def describe(vault, tables, seat):
    return f"round {vault.rounds} of {tables.rounds}\n<two rows>"


def draw(canvas, vault, tables, seat):
    canvas.box(kit.shapes.Box(-50, -50, 50 + 10 * (1 + vault.rounds), 999), (255, 0, 255))


@pytest.fixture
def present(monkeypatch):
    """Give a registered game another presentation. It keeps its compiled rules."""
    return lambda env_id, presentation: monkeypatch.setitem(vars(find(env_id).game), "presentation", presentation)


@every_game
def test_with_none_the_text_lists_each_action_and_reward_and_names_the_features(present, command, env_id):
    present(env_id, None)
    env = gym.make(env_id, render_mode="ansi")
    game, steps = find(env_id).game, episode(env, 0, steps=12)
    told, status = env.render().rsplit("\n\n", 1)
    shown = {name: float(value) for name, value in re.findall(r"(\w+)=(\S+)", status)}
    expected = {name: value * game.features[name].scale for name, value in env.unwrapped.features(steps[-1][0]).items()}
    assert shown == pytest.approx(expected, rel=1e-5)
    rewards = re.findall(r": reward (?:\w+_0 )?([-.\de]+)", told)
    assert sum(map(float, rewards)) == pytest.approx(sum(step[1] for step in steps[1:]))
    assert len(re.findall(rf"^> (?:{game.seats[0]} )?({'|'.join(game.action_names)})\b", told, re.M)) == len(steps) - 1


def test_watch_shows_every_step_and_the_state_after_it(present, command):
    present(STANDOFF, None)
    status, out, _ = command("watch", STANDOFF, "random", "--seed", 1, "--text", "--out", "a.gif")
    steps = re.findall(
        r"^> left_0 \w+, right_0 \w+: reward left_0 (\S+), right_0 \S+\n(?:Result.*\n)?rounds_left=(\d+)", out, re.M
    )
    assert (status, [int(left) for _, left in steps]) == (0, list(range(11, -1, -1)))
    assert f"with a return of {steps[-1][0]}." in out
    with Image.open("a.gif") as gif:
        assert gif.n_frames > len(steps)


def test_describe_and_draw_give_every_render_mode(present):
    present(STANDOFF, kit.Presentation(describe=describe, draw=draw, size=(200, 30)))
    text, picture, window = (gym.make(STANDOFF, render_mode=mode) for mode in ("ansi", "rgb_array", "human"))
    for env in (text, picture, window):
        episode(env, 0, steps=3)
    assert text.render().endswith("\n\nround 3 of 12\n<two rows>\n")
    assert (picture.render() == (255, 0, 255)).all(axis=2).sum() == 40 * 30  # It cannot draw outside its own part.
    assert same(pickle.loads(pickle.dumps(picture)).render(), picture.render())


def test_with_no_draw_a_frame_shows_the_text(present):
    frames = []
    for text in ("a", "b", "b" * 999 + "\n" * 99, ""):
        present(STANDOFF, kit.Presentation(describe=lambda state, tables, seat, text=text: text))
        env = gym.make(STANDOFF, render_mode="rgb_array")
        env.reset(seed=0)
        frames.append(env.render())
    assert not same(*frames[:2])
    assert len({frame.shape for frame in frames}) == 1


def test_a_person_can_play_it_and_keep_the_replay(present, command):
    present(STANDOFF, kit.Presentation(describe=describe))
    status, out, _ = command("play", STANDOFF, "--text", "--save-replay", "a.json", typed="2\ndoor 1\n" + "rest\n" * 11)
    assert (status, "door_1 cannot be chosen now" in out, out.count("> left_0 rest")) == (0, True, 11)
    assert re.findall(r"^round (\d+)", out, re.M) == [str(each) for each in range(13)]
    assert "> left_0 door_1" in command("replay", Path("a.json"), "--text")[1]


@given(st.lists(st.booleans(), min_size=1, max_size=200).filter(any))
def test_the_menus_reach_each_legal_action_once_by_single_digits(mask):
    def reached(menu):
        assert [option.number for option in menu.options] == list(range(1, 10))[: len(menu.options)]
        values = [option.value for option in menu.options if option.value is not None]
        return [each for value in values for each in (reached(value) if isinstance(value, kit.Menu) else [value])]

    assert reached(action_menu([f"a{i}" for i in range(len(mask))], np.array(mask))) == np.flatnonzero(mask).tolist()


def test_a_part_that_would_be_ignored_is_refused():
    with pytest.raises(QuestGymError, match="not both"):
        replace(find(STANDOFF).game.presentation, describe=describe)
