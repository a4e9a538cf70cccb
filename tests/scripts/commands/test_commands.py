import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from helpers import CHAMPION, IDS, TESTS, Page, python_environment
from questgym.agents import evaluate

SAMPLE_RUN = TESTS / "samples" / "run-1"
SHORT = ("--set", "max_rounds=1")


def test_list_names_every_id_and_agent(command):
    status, out, _ = command("list")
    assert status == 0
    assert all(name in out for name in (*IDS, "combat", "champion", "random", "scripted"))


def test_no_arguments_give_the_help(command):
    assert "evaluate" in command()[1]


def test_evaluate_prints_a_table_and_writes_json_that_says_how_to_get_it_again(command):
    arguments = ("random", "--scenario", "champion", "--episodes", 50, "scripted", "--seed", 3, "--json", "a.json")
    status, out, err = command("evaluate", "combat", *arguments)
    record, expected = json.loads(Path("a.json").read_text()), evaluate("scripted", CHAMPION, 50, seed=3)
    assert (status, err, record["env"], record["seed"], record["opponent"]) == (0, "", CHAMPION, 3, "random")
    assert re.search(rf"scripted +{expected.win_rate:.1%} .* {expected.mean_return:.3f} ", out)
    figures = ("episodes", "win_rate", "win_rate_ci", "draw_rate", "mean_return", "mean_return_ci", "mean_length")
    for name in ("agent", *figures):
        assert record["results"][1][name] == json.loads(json.dumps(getattr(expected, name)))
    command(*shlex.split(record["command"])[1:], "--json", "b.json")
    assert Path("b.json").read_text() == Path("a.json").read_text()


def test_one_episode_gives_strict_json_and_a_report(command):
    assert command("evaluate", "combat", *SHORT, "--episodes", 1, "--json", "a.json", "--report", "a.html")[0] == 0
    assert json.loads(Path("a.json").read_text())["results"][0]["mean_return_ci"] == [None, None]


def test_a_game_from_another_module_needs_only_its_id(command):
    assert "Standoff v0 (classic)" in command("evaluate", "standoff:tests/Standoff-v0", "--episodes", 5)[1]


def test_the_report_is_self_contained_and_names_stay_text(command):
    name = "_<img src=x> $a^$ [red] & 'b"
    shutil.copytree(SAMPLE_RUN, name)
    renamed = "classes.vestal.name=<script>"
    status, out, _ = command("evaluate", "combat", "random", name, *SHORT, "--set", renamed, "--report", "page.html")
    page = Page("page.html")
    assert status == 0
    assert name in out
    assert name in page.text
    assert "<script> #1 uses" in page.text
    assert Path("page.html").read_text().count("<script") == 1
    assert all(link.startswith("data:") for link in page.links)
    plots = ["".join(ElementTree.fromstring(svg).itertext()) for svg in page.embedded("image/svg")]
    assert [name in plot for plot in plots] == [True, True, True]
    assert "training steps" in plots[2]
    assert all(words in page.text for words in ("Crusader: Smite", "Best episode", "Ran out of time", "for each round"))
    assert [(len(reel["frames"]) > 20, reel["isReviewed"]) for reel in page.reels] == [(True, False)] * 2
    watch = shlex.split(re.findall(r"questgym watch .*", page.text)[-1])
    assert command(*watch[1:], "--text")[1].partition("\n")[2].strip() in page.text


@pytest.mark.parametrize("agent", ["random", "scripted", SAMPLE_RUN])
def test_watch_shows_the_episode_that_evaluate_played_from_that_seed(command, agent):
    result = evaluate(agent, CHAMPION, 3)
    won = result.outcomes[2] == "win"
    rounds = round(((1 if won else -1) - result.returns[2]) * 100)
    out = command("watch", CHAMPION, "--text", agent, "--seed", result.seeds[2])[1]
    assert f"The {'heroes' if won else 'monsters'} win after {rounds} rounds" in out.splitlines()[-1]


def test_watch_with_no_display_records_a_gif_says_where_and_overwrites_nothing(command):
    for name in ("combat-pretrained-5.gif", "combat-pretrained-5-2.gif"):
        status, out, _ = command("watch", "combat", *SHORT, "--seed", 5, "--speed", 8)
        assert (status, out.split()[-1]) == (0, name)
        with Image.open(name) as gif:
            assert gif.n_frames > 10


def test_a_reader_that_stops_early_gets_no_traceback():
    arguments = [sys.executable, "-m", "questgym", "watch", "combat", "--text"]
    with subprocess.Popen(arguments, env=python_environment(), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as watch:
        watch.stdout.close()
        assert (watch.stderr.read(), watch.wait()) == (b"", 0)


def test_play_asks_again_after_a_wrong_entry_and_quits_at_the_end_of_input(command):
    typed = "x\n\n9\n1\ndivine\n3\nb\n Dazzling LIGHT \r\n4\n2\n"
    status, out, err = command("play", "combat", "--text", "--seed", 1, typed=typed)
    assert (status, err) == (0, "")
    assert out.count("is not a choice") == 4
    assert "Mace Bash cannot be chosen now: only from rank 1 or 2" in out
    assert "'divine' could mean more than one choice" in out
    assert "82% to hit for 0-1, then 55% to stun" in out
    assert re.search(r"Vestal #\d uses Dazzling Light on Bone Defender #1", out)
    assert out.endswith("\nGoodbye.\n")


@pytest.mark.parametrize(
    ("game", "typed", "facts"),
    [
        ("combat", "help\n", ["prot 45", "Axeblade"]),
        ("escape", "?\n1\n HELP \n", ["Well of Reflection: +2 XP", "G  Graveyard: Heals"]),
        ("arena", "?\n", ["attacks only towers", "~~~=~~~", ".P.", ".k."]),
    ],
)
def test_the_text_games_explain_themselves(command, game, typed, facts):
    out = command("play", game, "--text", typed=typed)[1]
    assert "is not a choice" not in out
    assert [fact for fact in facts if fact not in out] == []


@pytest.mark.parametrize(
    ("typed", "questions", "is_saved"),
    [("1 q", 0, False), ("1 1 q 3", 1, False), ("1 1 q 1 q 2", 2, True), ("1 1 3 q", 0, True)],
)
def test_quitting_escape_asks_first_only_if_progress_would_be_lost(command, typed, questions, is_saved):
    out = command("play", "escape", "--text", "--set", "events.enemy=0", typed=typed.replace(" ", "\n") + "\n")[1]
    assert (out.count("has not been saved"), Path("saveGame").exists()) == (questions, is_saved)


def test_an_ending_offers_another_game_and_after_a_win_the_harder_one(command, monkeypatch):
    offers, answers = [], iter(["Play again", "Try the harder scenario, champion", "Quit"])

    def offer(screen, menu):
        offers.append({option.label: option.value for option in menu.options})
        return offers[-1][next(answers)]

    monkeypatch.setattr("questgym.envs.display.screens.terminal.Terminal.is_attended", True)
    monkeypatch.setattr("questgym.envs.display.screens.terminal.Terminal.offer", offer)
    monkeypatch.setattr("questgym.scripts.human_play.seed_or_new", lambda _: 1)
    command("play", "combat", "--text", "--seed", 1, "--save-replay", "r.json", typed="1\n1\n2\n1\n" * 2000)
    assert list(offers[-1]) == ["Play again", "Quit"]
    ids = [json.loads(Path(name).read_text())["env"] for name in ("r.json", "r-2.json", "r-3.json")]
    assert ids == [IDS[0], IDS[0], CHAMPION]


def test_escapes_ending_offers_the_save(command, monkeypatch):
    monkeypatch.setattr("questgym.envs.display.screens.terminal.Terminal.is_attended", True)
    doomed = "--set", "board=SGGGGGGE", "--set", "spaces.shrine_percent=100", "--set", "spaces.exit_xp=0"
    out = command("play", "escape", "--text", *doomed, typed="1\n3\n1\nload\n1\nplay\nq\n")[1]
    assert (out.count("Yarra dies"), out.count("The saved game is loaded"), out.count("saddles up")) == (2, 1, 2)


def test_a_battle_can_be_played_to_its_end_at_the_prompt(command):
    status, out, _ = command("play", "combat", "--text", "--seed", 1, typed="1\n1\n2\n1\n" * 400)
    assert status == 0
    assert out.splitlines()[-1].startswith("The heroes win")
    assert "illegal" not in out


def test_the_demo_trains_compares_and_says_where_its_files_are(command, monkeypatch):
    monkeypatch.setattr("questgym.scripts.commands.demo.FILM_SPEED", 50)
    status, out, err = command("demo", "--seconds", 0.1)
    assert (status, err) == (0, "")
    assert re.search(r"^1 +trained +\d.*\n2 .*random +\d", out, re.MULTILINE)
    assert "Learning curve" in Page(re.search(r"Report: +(.*)", out)[1]).text
    assert Path(re.search(r"GIF: +(.*)", out)[1]).read_bytes().startswith(b"GIF89a")


def test_train_never_overwrites_a_run(command):
    for number in (1, 2):
        assert f"combat-classic-{number}" in command("train", "combat", "--steps", 1)[1]
    before = {path: path.read_bytes() for path in Path("runs").rglob("*") if path.is_file()}
    for arguments in (("train", "combat"), ("demo",)):
        status, _, err = command(*arguments, "--out", "runs/combat-classic-1")
        assert (status, "never overwritten" in err) == (2, True)
    assert {path: path.read_bytes() for path in Path("runs").rglob("*") if path.is_file()} == before


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fly", "invalid choice: 'fly'"),
        ("evaluate", "required: GAME"),
        ("evaluate combta", "did you mean 'combat'"),
        ("evaluate nowhere:Game-v0", "cannot import 'nowhere'"),
        ("evaluate combat random scriptd", "did you mean 'scripted'"),
        ("evaluate combat ''", "unknown agent"),
        ("evaluate combat runs/none", "no agent file or run folder"),
        ("evaluate combat none.py", "no file 'none.py'"),
        ("evaluate combat folder", "not a run folder"),
        ("evaluate combat notes.txt", "not a QuestGym weights file"),
        ("evaluate combat notes.zip", "not a checkpoint"),
        ("evaluate combat raises.py", "raises.py, line 2: ZeroDivisionError"),
        (f"evaluate combat {'x' * 5000}", "unknown agent"),
        ("evaluate combat --scenario champoin", "did you mean 'champion'"),
        ("evaluate combat --scenario none.toml", "no scenario file none.toml"),
        ("evaluate combat --scenario folder", "cannot read folder"),
        ("evaluate combat --scenario notes.txt", "not valid TOML"),
        ("evaluate combat --set hp", "KEY=VALUE"),
        ("evaluate combat --set classes.vestal.hp=many", "classes.vestal.hp: should be a whole number"),
        ("evaluate combat --episodes 0", "--episodes: takes a whole number"),
        ("evaluate combat --seed -1", "--seed"),
        ("evaluate combat --opponent nobody", "unknown agent 'nobody'"),
        ("evaluate combat --json none/a.json", "there is no folder none"),
        ("evaluate combat --json folder", "it is a folder"),
        ("evaluate combat --report notes.txt", "must end in .html"),
        ("train combat --seconds nan", "--seconds"),
        ("train combat --seconds 1 --steps 1", "not allowed with"),
        ("train combat --opponent nobody", "unknown agent"),
        ("train combat --out notes.txt", "already exists"),
        ("train combat --out notes.txt/run", "cannot make the folder"),
        ("train combat --ppo learnin_rate=1", "did you mean 'learning_rate'"),
        ("train combat --ppo games=0", "games: should be from 2"),
        ("train combat --device abacus", "cannot use the device 'abacus'"),
        ("train escape --opponent self", "played alone"),
        ("train combat --resume", "no run to resume"),
        ("train combat --resume --out folder", "no run to resume"),
        ("train combat --runs 0", "--runs"),
        ("evaluate combat --ray nonsense", "--ray takes HOST:PORT"),
        ("evaluate combat --jobs 2 --ray a:1", "not allowed with"),
        ("tournament combat folder", "holds no bots"),
        ("tournament combat random scriptd", "did you mean 'scripted'"),
        ("tournament arena random", "needs two agents"),
        ("tournament escape random --opponent random", "played alone"),
        ("bench --scenario champion", "need a GAME"),
        ("bench --plot speed.jpg", "must end in .png"),
        ("watch combat nobody", "unknown agent"),
        ("watch combat --out film.avi", "must end in .gif"),
        ("watch combat raises.py --out film.gif", "ZeroDivisionError"),
        ("review combta", "did you mean 'combat'"),
        ("review none.json", "cannot read none.json"),
        ("review notes.txt", "not a replay"),
        ("review notes.txt --seed 0", "holds its own"),
        ("review notes.txt --json notes.txt", "a file of their own"),
        ("review combat --out film.gif", "must end in .html"),
        ("review combat --scenario champion --exact", "too large to solve"),
        ("play combat", "add --text"),
    ],
    ids=lambda text: text[:44],
)
def test_a_mistake_gets_one_line_and_status_2_and_writes_nothing(command, line, cause):
    Path("folder").mkdir()
    for name in ("notes.txt", "notes.zip"):
        Path(name).write_text("my notes")
    Path("raises.py").write_text("def act(obs, mask):\n    return 1 // 0")
    before = sorted(Path().rglob("*"))
    status, _, err = command(*shlex.split(line))
    assert (status, err.count("\n")) == (2, 1)
    assert cause in err
    assert sorted(Path().rglob("*")) == before
