import json
import sys
from pathlib import Path

import imageio_ffmpeg
import pytest

from helpers import TESTS, every_id, every_two_player_id
from questgym import QuestGymError
from questgym.envs.replays import load_replay

SAMPLE = TESTS / "samples" / "replay-1.json"


def account(out):
    return [line for line in out.splitlines()[1:] if not line.startswith("Replay: ")]


@every_id
def test_a_replay_tells_the_episode_that_was_watched(command, env_id):
    watched = command("watch", env_id, "random", "--text", "--seed", 10**30, "--save-replay", "r.json")[1]
    status, replayed, _ = command("replay", "r.json", "--text")
    assert (status, account(replayed)) == (0, account(watched))
    assert "verified" in replayed
    assert Path("r.json").stat().st_size < 20_000


@every_two_player_id
def test_it_holds_an_outside_opponents_actions_illegal_ones_too(command, env_id):
    Path("bot.py").write_text("import itertools\nn = itertools.count()\nact = lambda obs, mask: next(n) % len(mask)")
    watched = command("watch", env_id, "bot.py", "--opponent", "bot.py", "--text", "--save-replay", "r.json")[1]
    Path("bot.py").unlink()
    assert account(command("replay", "r.json", "--text")[1]) == account(watched)
    assert all(json.loads(Path("r.json").read_text())["actions"].values())


def test_a_persons_game_is_kept_when_they_leave_early_and_past_the_agents_step_limit(command):
    options = ("--text", "--seed", 1, "--set", "max_steps=2", "--save-replay", "r.json")
    played = command("play", "escape", *options, typed="1\n" * 12)[1]
    status, replayed, _ = command("replay", "r.json", "--text")
    assert status == 0
    assert replayed.count("Yarra rolls") == played.count("Yarra rolls") > 2


def test_what_no_seed_and_actions_tell_is_refused_before_play(command):
    for arguments in (("play", "arena", "--sandbox"), ("watch", "arena", "--scene", "pile")):
        status, out, err = command(*arguments, "--save-replay", "r.json")
        assert (status, out, "--save-replay cannot keep" in err) == (2, "", True)
    out = command(
        "play", "escape", "--text", "--save-file", TESTS / "samples/saveGame-1", "--save-replay", "r.json", typed="2\n"
    )[1]
    assert "Not loaded: --save-replay" in out
    assert not Path("r.json").exists()


def test_the_sample_of_format_1_opens_also_as_an_editor_saves_it(command):
    expected = account(command("replay", SAMPLE, "--text")[1])
    assert "The heroes win" in expected[-1]
    Path("r.json").write_text(
        json.dumps(json.loads(SAMPLE.read_text(), parse_int=float), indent=4, sort_keys=True), "utf-16", newline="\r\n"
    )
    assert account(command("replay", "r.json", "--text")[1]) == expected


def test_a_sample_of_the_arenas_version_0_opens(command):
    assert command("replay", SAMPLE.with_name("replay-1-arena-v0.json"), "--text")[1].endswith("stand against 2.\n")


def test_every_cut_says_so(tmp_path):
    text = SAMPLE.read_text().rstrip()
    for length in range(0, len(text), 97):
        (tmp_path / "r.json").write_text(text[:length])
        with pytest.raises(QuestGymError, match="cut off"):
            load_replay(tmp_path / "r.json")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda r: r.update(seed=r["seed"] + 1), "no longer matches"),
        (lambda r: r["actions"]["heroes_0"].pop(), "no longer matches"),
        (lambda r: r["actions"]["monsters_0"].append(0), "no longer matches"),
        (lambda r: r["scenario"]["classes"]["crusader"].update(hp=34), "no longer matches"),
        (lambda r: r["actions"]["heroes_0"].append(21), "21 is not an action"),
        (lambda r: r["scenario"].update(EXTENDS="other.toml"), "given whole"),
        (lambda r: r.update(env="os:Game-v0"), "unknown id"),
        (lambda r: r.update(seed="one"), "seed"),
        (lambda r: r.update(format=2), "format 2"),
        (lambda r: r.pop("actions"), "not a replay"),
    ],
)
def test_a_replay_that_was_changed_gets_one_line_and_shows_nothing(command, edit, message):
    record = json.loads(SAMPLE.read_text())
    edit(record)
    Path("r.json").write_text(json.dumps(record))
    status, out, err = command("replay", "r.json", "--text")
    assert (status, out, err.count("\n"), message in err) == (2, "", 1, True)


def test_a_replay_records_to_mp4_or_says_how_to_get_that(command, monkeypatch):
    assert command("replay", SAMPLE, "--out", "film.MP4", "--speed", 40)[0] == 0
    frames, seconds = imageio_ffmpeg.count_frames_and_secs("film.MP4")
    assert frames > 80
    assert seconds == pytest.approx(frames / 25, abs=0.1)
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    assert 'pip install ".[video]"' in command("replay", SAMPLE, "--out", "other.mp4")[2]
    assert [path.name for path in Path().iterdir()] == ["film.MP4"]


@pytest.mark.skipif(sys.platform == "win32", reason="stands a shell script in for ffmpeg")
@pytest.mark.parametrize("reads", ["cat >/dev/null", ":"])
def test_when_ffmpeg_fails_that_is_said_and_the_older_video_stays(command, monkeypatch, reads):
    Path("ffmpeg").write_text(
        f'#!/bin/sh\n{reads}\nfor last; do :; done\necho cut >"$last"\necho Disk full >&2\nexit 1'
    )
    Path("ffmpeg").chmod(0o700)
    Path("film.mp4").write_text("good")
    monkeypatch.setenv("IMAGEIO_FFMPEG_EXE", str(Path("ffmpeg").absolute()))
    status, out, err = command("replay", SAMPLE, "--out", "film.mp4", "--speed", 100)
    assert (status, "Recorded" in out, Path("film.mp4").read_text()) == (2, False, "good")
    assert err.endswith("nothing was recorded: Disk full\n")
