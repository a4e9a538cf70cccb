"""The arena as an environment: actions, the observation, fairness, the opponents and a person's controls."""

import json
from contextlib import closing
from itertools import combinations
from pathlib import Path
from unittest.mock import patch

import gymnasium as gym
import numpy as np
import pettingzoo
import pygame
import pytest

from desktop import desktop
from helpers import episode, open_batch, same
from many_matches import digest
from questgym.agents import Agent, evaluate, load_agent
from questgym.envs.core.batch.batch import Batch
from questgym.envs.core.batch.dtypes import Command
from questgym.envs.core.task import Task
from questgym.envs.crash_loyal.view.drawing import View
from questgym.envs.crash_loyal.view.field import FIELD, Camera
from questgym.envs.crash_loyal.view.sprites import BODIES
from questgym.envs.display.drawing.canvas import Canvas
from questgym.envs.display.match import Match
from questgym.envs.display.screens.screen import Quit
from questgym.envs.display.screens.window import Window

ARENA = "questgym/CrashLoyal-v1"


def bodies(env):
    return env.state()[3:].reshape(2, 43, 4)


def test_an_action_names_a_unit_a_row_and_a_column_from_the_players_own_end():
    scenario = {
        "extends": "classic",
        "units": {kind: {"range": 40, "size": 0.3} for kind in ("swordsman", "archer", "giant")},
    }
    env = pettingzoo.make("parallel", ARENA, scenario=scenario)
    for unit in range(3):
        for row, y in enumerate((0.5, 4.5, 8.5, 11.5, 14)):
            for column, x in enumerate((1.5, 3.5, 6.5, 11.5, 14.5, 16.5)):
                env.reset()
                env.step(dict.fromkeys(["south_0", "north_0"], 1 + 30 * unit + 6 * row + column))
                assert bodies(env)[:, 3, :3].tolist() == [[unit + 1, x, y], [unit + 1, 18 - x, 32 - y]]
    assert env.state() in env.state_space


def test_elixir_starts_at_8_grows_by_1_in_3_seconds_stops_at_10_and_pays_for_drops():
    env = gym.make(ARENA, opponent="idle")

    def elixir(*actions):
        return [round(10 * env.unwrapped.features(env.step(action)[0])["own_elixir"], 3) for action in actions]

    env.reset(seed=0)
    assert elixir(*[0] * 14)[5::4] == [9, 9.667, 10]
    assert elixir(1, 31, 61) == [7.167, 5.333, 0.5]
    *_, info = env.step(31)
    assert (info["illegal_action"], info["action_mask"].sum(), elixir(0)) == (True, 1, [0.833])
    assert [env.step(0)[-1]["action_mask"].sum() for _ in range(25)][5::6] == [1, 31, 61, 61]


def test_a_full_side_can_drop_no_more():
    scenario = {"extends": "classic", "units": {"giant": {"elixir": 0, "damage": 0, "hp": 100_000}}}
    env = gym.make(ARENA, scenario=scenario, opponent="idle")
    env.reset(seed=0)
    assert [env.step(61)[-1]["illegal_action"] for _ in range(42)] == [False] * 40 + [True] * 2


def test_the_clock_terminates_after_360_steps_and_an_idle_match_is_a_draw():
    env = gym.make(ARENA, opponent="idle")
    env.reset(seed=0)
    assert [env.step(0)[1:4] for _ in range(360)] == [(0, False, False)] * 359 + [(0, True, False)]


def test_the_only_reward_is_the_result():
    rewards = [step[1] for step in episode(gym.make(ARENA), 0)[1:]]
    assert (set(rewards[:-1]), rewards[-1]) == ({0}, -1)


def test_each_player_sees_the_grid_and_the_towers_from_its_own_end():
    env = pettingzoo.make("parallel", ARENA)
    env.reset()
    state = env.get_state()
    state.state.sides[0].bodies[1].hp = 1267
    env.set_state(state)
    seen, *_ = env.step({"south_0": 1 + 60 + 6 * 2 + 1, "north_0": 0})
    south, north = (
        {name for name, value in env.features(each).items() if "row" in name and value} for each in seen.values()
    )
    assert (south, north) == ({"own_row_3_giants_2"}, {"enemy_row_6_giants_5"})
    assert (
        env.features(seen["south_0"])["own_left_princess"]
        == env.features(seen["north_0"])["enemy_right_princess"]
        == 0.5
    )


def test_swapping_the_players_actions_gives_exactly_the_mirrored_match_in_300_of_300():
    """A third are random; in a third both do the same, and in a third the same on the same bridge: ties everywhere."""
    batch, rng = Batch(Task.of(ARENA), 600), np.random.default_rng(0)
    batch.run(0, batch.commands(Command.BEGIN))
    batch.run(1, batch.commands(Command.LOOK))
    mirror = np.array([0, *(1 + np.arange(90).reshape(15, 6)[:, ::-1].ravel())])
    for _ in range(360):
        first, second = rng.integers(1, 91, (2, 300)) * (rng.random((2, 300)) < 0.15)
        second[100:200], second[200:] = first[100:200], mirror[first[200:]]
        batch.run(0, np.concatenate([first, second]))
        seen = [batch.run(1, np.concatenate([second, first])), batch.run(0, batch.commands(Command.LOOK))]
        assert np.array_equal(seen[0][:300], seen[1][300:])
    sides = batch.states["sides"]
    assert np.array_equal(sides[:300], sides[300:, ::-1])
    assert np.array_equal(batch.reports[0]["score"][:300], -batch.reports[0]["score"][300:])
    assert sides["dropped"].mean() > 10
    assert not batch.reports[0]["score"][100:200].any()


@pytest.mark.parametrize(
    ("weaker", "stronger"), list(combinations(["idle", "random", "rush", "scripted", "veteran"], 2))
)
def test_each_opponent_clearly_beats_those_before_it(weaker, stronger):
    assert evaluate(stronger, ARENA, 200, opponent=weaker, strict=True).win_rate_ci[0] > 0.75


@pytest.mark.parametrize("unit", range(3))
def test_no_spam_of_one_unit_beats_scripted(unit):
    class Spam(Agent):
        """Each of the 30 places in 8 matches, and then places at random."""

        rng = np.random.default_rng(0)

        def act(self, obs, mask, state=None):
            actions = 1 + 30 * unit + np.r_[np.arange(240) // 8, self.rng.integers(30, size=8)]
            return actions * mask[np.arange(248), actions]

    assert (evaluate(Spam(), ARENA, 248, opponent="scripted").outcomes == "win").reshape(31, 8).mean(axis=1).max() < 0.5


def test_version_0_plays_as_it_was_released_and_version_1_as_it_was_frozen():
    assert (digest("questgym/CrashLoyal-v0"), digest(ARENA)) == (1339501871, 773514790)


def test_the_versions_differ_in_their_opponents_and_the_name_is_the_newest(command):
    old, new = (gym.make(f"questgym/CrashLoyal-v{version}").unwrapped for version in (0, 1))
    assert (old.opponent, new.opponent, old.observation_space) == ("scripted", "veteran", new.observation_space)
    for line, version in {"play arena": 1, "play CrashLoyal-v0": 0, "watch arena idle": 1}.items():
        command(*line.split(), "--text", "--save-replay", "r.json", typed="4\n")
        assert json.loads(Path("r.json").read_text())["env"] == f"questgym/CrashLoyal-v{version}"


def test_blind_is_another_bot_in_each_match_that_keeps_to_a_cycle_in_one_lane():
    agent, batch, played = load_agent("blind", ARENA), open_batch(ARENA, 200, opponent="idle", strict=True), []
    agent.reset(range(200))
    observations = batch.begin(range(200))
    for _ in range(100):
        played.append(np.where(batch.ended, 0, agent.act(observations, batch.mask)))
        observations = batch.play(played[-1])
    drops = [tuple(each[each > 0].tolist()) for each in np.transpose(played)]
    assert len(set(drops)) > 150
    assert all(any(each[length:] == each[:-length] for length in (1, 2, 3)) for each in drops)
    assert all(len({(action - 1) % 6 // 3 for action in each}) == 1 for each in drops)
    assert {int(np.argmax(each > 0)) for each in np.transpose(played)} == {0, 12}  # At once, or at ten elixir.


def test_random_drops_each_unit_about_as_often():
    played = evaluate("random", ARENA, 60, opponent="random").action_counts
    counts = [
        sum(n for name, n in played.items() if name.startswith(kind)) for kind in ("swordsman", "archer", "giant")
    ]
    assert min(counts) > 0.7 * max(counts)


def test_the_account_tells_drops_sieges_falls_and_the_result(command):
    out = command("watch", "arena", "rush", "--opponent", "idle", "--text", "--seed", 0)[1]
    for words in ("South drops giant #1 at", "South's giant #1 attacks North's", "princess tower falls."):
        assert words in out
    assert out.endswith("South wins: the king tower has fallen.\n")


def test_a_match_can_be_played_at_the_prompt_but_the_sandbox_needs_a_mouse(command):
    status, out, _ = command("play", "arena", "--text", "--seed", 0, typed="giant\n5\n2\n3\n" + "6\n" * 20)
    assert status == 0
    assert "South drops giant #1 at (3.5, 14.0)" in out
    assert "Giant cannot be chosen now: 5 elixir" in out
    assert "North wins" in out.splitlines()[-1]
    assert command("play", "arena", "--text", "--sandbox")[0] == 2


def click(spot, button=pygame.BUTTON_LEFT):
    return pygame.MOUSEBUTTONDOWN, {"pos": Camera().point(spot), "button": button}


def key(code, modifiers=0, scancode=0, kind=pygame.KEYDOWN):
    return kind, {"key": code, "mod": modifiers, "scancode": scancode}


def drive(events, frames, **options):
    """Post the events once the clock runs, and close the window `frames` ticks later. Gives the state and the log."""
    batch, scenes, draw = open_batch(ARENA, 1, opponent="idle"), [], View.draw
    script = [[] if options else [key(pygame.K_RETURN)], events, *[[]] * frames, [(pygame.WINDOWCLOSE, {})]]

    def on_frame():
        return [] if script[0] == [key(pygame.K_RETURN)] and not asked.called else script.pop(0)

    with (
        patch("questgym.envs.display.screens.window.draw_question") as asked,
        patch.object(View, "draw", lambda view, canvas, scene: scenes.append(scene) or draw(view, canvas, scene)),
        desktop(on_frame),
        closing(Window("test", playing=True)) as window,
        pytest.raises(Quit),
    ):
        (match := Match(batch, window)).play(0, **options)
    return match.state, [line.text for line in scenes[-1].log], scenes[-1]


def test_in_a_match_a_click_drops_the_chosen_card_on_the_nearest_place():
    arena, log, scene = drive([key(pygame.K_3, scancode=pygame.KSCAN_3), click((14, 12)), key(pygame.K_o)], 25)
    assert [line for line in log if "drops" in line] == ["0:00 South drops giant #1 at (14.5, 11.5)."]
    assert (arena.sandbox, scene.overlay) == (False, True)


def test_in_the_sandbox_buttons_choose_the_side_and_held_keys_the_unit():
    shift, control = key(pygame.K_LSHIFT, pygame.KMOD_LSHIFT), key(pygame.K_LCTRL, pygame.KMOD_LCTRL)
    release = key(pygame.K_LCTRL, kind=pygame.KEYUP)
    events = [shift, click((2, 30)), control, click((9, 10), pygame.BUTTON_RIGHT), release, click((9, 20))]
    arena, *_ = drive(events, 2, sandbox=True)
    assert same([side.bodies["kind"][3 : side.count].tolist() for side in arena.sides], [[1, 0], [2]])
    assert arena.sides[0].bodies[3].y > 13_000


def test_in_the_sandbox_a_full_side_refuses_more_and_says_so():
    arena, log, _ = drive([click((9, 10))] * 41, 2, sandbox=True)
    assert (arena.sides[0].count, log[-1]) == (43, "South is full: a side holds 40 units.")


def test_a_unit_dropped_in_a_paused_sandbox_is_drawn_in_every_frame(monkeypatch):
    drawn, draw, sprite = [], View.draw, Canvas.sprite

    def note(canvas, picture, at, *more, **options):
        drawn[-1] |= picture is BODIES[0][0] and FIELD.holds(at)
        sprite(canvas, picture, at, *more, **options)

    monkeypatch.setattr(View, "draw", lambda *given: drawn.append(False) or draw(*given))
    monkeypatch.setattr(Canvas, "sprite", note)
    drive([key(pygame.K_SPACE), click((9, 10)), key(pygame.K_RIGHT)], 8, sandbox=True)
    assert drawn[2:] == [True] * len(drawn[2:]) != []
