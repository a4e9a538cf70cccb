"""Saving, loading, and a person's game at the prompt."""

import json
import os
import shutil
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import TESTS, legal_actions, open_batch
from questgym import QuestGymError
from questgym.envs.dungeon_escape.mechanics.rider import count_finds
from questgym.envs.dungeon_escape.player import weapons_of
from questgym.envs.dungeon_escape.view import saves

SAMPLE = TESTS / "samples" / "saveGame-1"
WELCOME = "Welcome to Riders of Fortune 2.0: Dungeon Escape. Choose to:"
SCENARIOS = ["classic", "deadly", {"extends": "deadly", "board": "*SW*E", "player": {"hp": 900, "xp": 30}}]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("saves") / "saveGame"


def go_on(batch, steps, seed):
    rng, seen = np.random.default_rng(seed), []
    while len(seen) < steps and not batch.ended[0]:
        before = batch.states[0].copy()
        seen.append((batch.play(legal_actions(batch.masks[0], rng)).tobytes(), counted(batch.states[0])))
    return before, seen


def counted(quest):
    """A copy with no weapon waiting in the short list, which a save does not tell from the rest."""
    count_finds(quest := quest.copy())
    return quest


@given(st.sampled_from(SCENARIOS), st.integers(0, 2**32), st.integers(1, 120))
def test_a_loaded_game_goes_on_exactly_as_the_unsaved_one(path, scenario, seed, steps):
    original = open_batch("escape", 1, scenario=scenario)
    original.begin([seed])
    quest, _ = go_on(original, steps, seed)
    original.begin_at(quest)
    saves.save(path, original.scenario, quest)
    loaded_scenario, loaded_quest = saves.load(path)
    assert (loaded_scenario, loaded_quest) == (original.scenario, counted(quest))
    loaded = open_batch("escape", 1, scenario=loaded_scenario)
    loaded.begin_at(loaded_quest)
    assert go_on(loaded, 200, seed)[1] == go_on(original, 200, seed)[1]


def test_the_sample_of_format_1_opens_whole(path):
    scenario, quest = saves.load(SAMPLE)
    assert (scenario.enemies.strike_die, quest.steps, quest.enemy.hp > 0) == (20, 30, True)
    assert len(weapons_of(quest)) > 2
    saves.save(path, scenario, quest)
    assert description(path) == description(SAMPLE)


def description(path):
    return json.loads(zlib.decompress(path.read_bytes()[saves.HEADER.size : -32]))


def refusal(path, content):
    path.write_bytes(content)
    with pytest.raises(QuestGymError) as caught:
        saves.load(path)
    assert len(str(caught.value).splitlines()) == 1
    return str(caught.value)


def test_every_cut_and_every_altered_byte_is_refused(path):
    data = SAMPLE.read_bytes()
    for i in range(len(data)):
        assert "cut off" in refusal(path, data[:i])
        assert refusal(path, data[:i] + bytes([data[i] ^ 1]) + data[i + 1 :])
    assert "altered" in refusal(path, data + b"\n")


def test_foreign_newer_and_oversized_files_are_told_apart(path):
    assert "not a saved game" in refusal(path, b"My shopping list")
    assert "format 2" in refusal(path, saves.pack(b"", version=2))
    assert "larger than" in refusal(path, saves.MAGIC + bytes(saves.MAX_BYTES))
    for content in (b"[" * 100_000, b" " * 50_000_000, b"\xff", b"null"):
        assert "does not describe a game" in refusal(path, saves.pack(content))


values = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 120) | st.integers() | st.floats() | st.sampled_from(["knife", "evil"]),
    lambda inner: st.lists(inner, max_size=4),
    max_leaves=4,
)


@settings(max_examples=400)
@given(st.data(), values)
def test_a_forged_save_with_a_good_checksum_is_refused_or_plays_within_bounds(path, data, value):
    forged = table = description(SAMPLE)
    while True:
        key = data.draw(st.sampled_from(list(table) if isinstance(table, dict) else range(len(table))))
        if not (table[key] and isinstance(table[key], dict | list) and data.draw(st.booleans())):
            break
        table = table[key]
    table[key] = value
    path.write_bytes(saves.pack(json.dumps(forged).encode()))
    try:
        scenario, quest = saves.load(path)
    except QuestGymError:
        return
    batch = open_batch("escape", 1, scenario=scenario)
    batch.begin_at(quest)
    for _, state in go_on(batch, 20, 0)[1]:
        assert 0 <= state.position < len(scenario.board)
        assert 0 <= state.enemy.immunity <= 6
        assert 0 <= state.bag.min() <= state.bag.sum() <= state.bag_slots


def play(command, typed, *options):
    status, out, err = command("play", "escape", "--text", "--seed", 5, *options, typed=typed.replace(" ", "\n") + "\n")
    assert (status, err) == (0, "")
    return out


def test_the_menus_are_in_the_rules_words(command):
    out = play(command, "1 " + "1 " * 30)
    assert out.startswith(f"{WELCOME}\n  1  Start a New Game\n  2  Load a Saved Game\n")
    assert "  1  Travel to another space on the board\n  2  Dismount and explore the current space\n" in out
    assert "  3  Save your game\n" in out
    assert all(f"  {number}  {word}" in out for number, word in enumerate(["ATTACK", "RUN", "USE ITEM"], 1))
    assert "Attack with which?\n  1  Knife +2" in out


def test_at_the_prompt_a_loaded_game_brings_its_scenario_and_goes_on_the_same(command):
    rest = "2 " + "1 " * 40
    unsaved = play(command, "1 3 " + rest, "--scenario", "deadly", "--set", "player.hp=77")
    loaded = play(command, "2 " + rest)
    assert "HP 77/77" in loaded
    assert unsaved.partition("Saved to saveGame.")[2] == loaded.partition("Yarra rides on.")[2] != ""


def test_a_missing_or_bad_save_gets_one_line_and_the_menu_again(command):
    assert f"Not loaded: there is no saved game at saveGame.\n{WELCOME}" in play(command, "2")
    Path("saveGame").write_text("x")
    assert f"Not loaded: saveGame is not a saved game of Dungeon Escape.\n{WELCOME}" in play(command, "2")


def test_the_txt_name_is_read_only_if_the_plain_one_is_absent_and_save_file_names_another(command):
    shutil.copy(SAMPLE, "saveGame.txt")
    assert "ATTACK" in play(command, "2")
    play(command, "1 3")
    assert "ATTACK" not in play(command, "2")
    play(command, "1 3", "--save-file", "other")
    assert Path("other").read_bytes() == Path("saveGame").read_bytes()


def test_a_failed_save_keeps_the_old_save_and_the_game_in_progress(command, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    shutil.copy(SAMPLE, "saveGame")
    monkeypatch.setattr(os, "fsync", full_disk)
    out = play(command, "1 3 2 1")
    assert "Yarra rolls" in out.partition("Not saved: cannot write saveGame: No space left on device.")[2]
    assert [(each.name, each.read_bytes()) for each in Path().iterdir()] == [("saveGame", SAMPLE.read_bytes())]


def test_a_person_has_no_step_limit_and_can_reach_each_ending(command):
    out = play(command, "1 " + "1 " * 3000, "--set", "max_steps=2", "--set", "player.hp=9999")
    assert out.splitlines()[-1].startswith("Yarra escapes the dungeon")
    assert play(command, "1 " + "1 " * 300, "--set", "player.hp=1").splitlines()[-1].startswith("Yarra dies")


def test_options_that_a_game_lacks_are_refused(command):
    assert "has no --save-file" in command("play", "combat", "--text", "--save-file", "x")[2]
    assert "takes no opponent" in command("evaluate", "escape", "--opponent", "random")[2]


def test_another_games_save_is_replaced_only_when_the_person_says_so(command):
    shutil.copy(SAMPLE, "saveGame")
    for typed in ("1 3", "1 3 1"):
        assert "saveGame holds another game" in play(command, typed)
        assert Path("saveGame").read_bytes() == SAMPLE.read_bytes()
    out = play(command, "1 3 2 3")
    assert (out.count("holds another game"), out.count("Saved to saveGame")) == (1, 2)
    assert "holds another game" not in play(command, "2 3")


@pytest.mark.skipif(os.name != "posix", reason="has POSIX modes")
def test_a_file_that_is_written_again_keeps_its_mode(command):
    play(command, "1 3")
    Path("saveGame").chmod(0o600)
    assert "Saved to" in play(command, "2 3")
    assert Path("saveGame").stat().st_mode & 0o777 == 0o600
