"""Each example runs, for a few steps. RLlib's needs an environment of its own: see `make rllib`."""

import json
import math
import re
import runpy
import shlex
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from helpers import CHAMPION, ROOT, Page, every_game, run_python
from questgym.agents import evaluate
from questgym.envs import MaskInObservation
from questgym.train import benchmark, load_run

EXAMPLES = ROOT / "examples"


@pytest.mark.parametrize(
    "name", ["sb3_ppo", "sb3_maskable_ppo", "torch_ppo", "torch_self_play", "pettingzoo_loop", "jax_ppo", "jax_search"]
)
def test_a_trainer_runs(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", [name, "3"])
    runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
    returns = re.findall(r"(?:Before|After): mean return ([^\s,]+)", capsys.readouterr().out)
    assert [math.isfinite(float(each)) for each in returns] == [True, True]


def test_pqn_is_an_entry_of_the_benchmark_that_learns_with_masks():
    [run] = benchmark(EXAMPLES / "pqn.py", tasks="small", steps=30_000, seeds=1).runs
    assert (run.failure, run.not_learned, len(run.curve), run.score > -0.7) == (None, None, 8, True)


def test_the_sweep_trains_each_trial_and_compares_the_best(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["sweep", "2", "1", str(tmp_path)])
    runpy.run_path(str(EXAMPLES / "optuna_sweep.py"), run_name="__main__")
    assert len({load_run(trial).settings["learning_rate"] for trial in tmp_path.iterdir()}) == 2
    assert "The difference from scripted" in capsys.readouterr().out


@pytest.mark.filterwarnings("ignore::UserWarning")  # Minari asks for an author and so on.
def test_a_dataset_is_recorded_whose_episodes_its_recovered_environment_repeats(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    monkeypatch.setattr("sys.argv", ["minari", "2"])
    dataset = runpy.run_path(str(EXAMPLES / "minari_dataset.py"), run_name="__main__")["dataset"]
    env, recorded = dataset.recover_environment(), dataset[1]
    env.reset(seed=1)
    assert [env.step(action)[1] for action in recorded.actions] == recorded.rewards.tolist()


def test_a_game_from_outside_gets_batches_training_evaluation_and_the_planner(tmp_path):
    code = """
import json, gymnasium, pig
from questgym.scripts.main import main
assert gymnasium.make_vec("Pig-v0", 8, scenario={"goal": 80}).reset(seed=0)[0][:, 0].tolist() == [2] * 8
assert main("train pig:Pig-v0 --steps 60000 --out run".split()) == 0
assert main("evaluate pig:Pig-v0 random planner run --episodes 300 --json a.json --report a.html".split()) == 0
random, *others = json.load(open("a.json"))["results"]
assert all(each["win_rate_ci"][0] > random["win_rate_ci"][1] for each in others)
assert main("watch pig:Pig-v0 run --text --out pig.gif".split()) == 0
assert main("review pig:Pig-v0 run --seed 1 --out pig.html".split()) == 0
"""
    assert "> roll: reward 0\nBanked 0 of 40" in run_python(code, tmp_path, PYTHONPATH=EXAMPLES).stdout
    assert (tmp_path / "pig.gif").stat().st_size > 0
    assert any(
        call[0] == "text" and "Banked 0 of 40" in call[1] for call in Page(tmp_path / "pig.html").reels[0]["calls"]
    )


def test_the_tutorials_game_passes_the_check(tmp_path):
    [code] = re.findall(r"(?s)```py\n(.*?)```", (ROOT / "docs" / "own-game.md").read_text(encoding="utf-8"))
    (tmp_path / "keep.py").write_text(code)
    out = run_python(
        "from questgym.scripts.main import main; assert main(['check', 'keep:Keep-v0']) == 0", tmp_path
    ).stdout
    assert (out.count("held "), "the optimum is 4.6667" in out) == (6, True)


def test_the_notebook_trains_compares_and_reviews(tmp_path):
    code = f"""
import nbclient, nbformat
book = nbformat.read({str(EXAMPLES / "tour.ipynb")!r}, 4)
nbclient.execute(book)
print(*(each.data.get("text/html") for cell in book.cells for each in cell.get("outputs", []) if "data" in each))
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert re.search(r"(?s)The learning curve.*<table>.*<questgym-player reel=", done.stdout)


LAB_ANSWERS = {
    "exercise-1": "sum(p * (reward + (0 if over else values[it])) for p, it, reward, over in table.P[state][action])",
    "exercise-2": "rate * (reward + (0 if terminated else q[after].max()) - q[state, action])",
    "exercise-3": "torch.minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage)",
    "exercise-4": "ppo_policy",
}


def test_the_lab_passes_with_its_answers_fails_with_wrong_ones_and_is_graded(command, capsys):
    def run(names, cells, answers):
        for cell in cells:
            [tag] = cell["metadata"].get("tags", [None])
            exec("".join(cell["source"]).removesuffix("...") + answers.get(tag, ""), names)

    book, names = json.loads((EXAMPLES / "lab.ipynb").read_text(encoding="utf-8")), {}
    cells = [cell for cell in book["cells"] if cell["cell_type"] == "code"]
    run(names, cells, LAB_ANSWERS)
    assert capsys.readouterr().out.count("Right.") == 7
    status, out, _ = command(*shlex.split(book["cells"][-1]["source"][-2])[1:])
    assert (status, bool(re.search(r"your_name +\S+ +0\.0[0-6]", out))) == (0, True)
    ignores_the_end = "rate * (reward + q[after].max() - q[state, action])"
    mistakes = {
        1: "table.P[state][action][0][2]",
        3: ignores_the_end,
        6: "ratio * advantage",
        9: "np.zeros(STATES) + 19",
    }
    for first, wrong in mistakes.items():
        with pytest.raises(AssertionError, match="Not yet"):
            run(names, cells[first : first + 2], dict.fromkeys(LAB_ANSWERS, wrong) | {None: ""})


def test_the_starter_bot_beats_random():
    bot = EXAMPLES / "bots" / "combat" / "starter.py"
    result = evaluate(bot, CHAMPION, 200)
    assert result.illegal_actions == 0
    assert result.mean_return_ci[0] > evaluate("random", CHAMPION, 200).mean_return_ci[1]


@pytest.mark.parametrize(("folder", "env_id"), [("escape", "DungeonEscapeSmall-v0"), ("arena", "CrashLoyal-v1")])
def test_and_so_do_the_other_games_starters(folder, env_id):
    options = {"episodes": 20, "opponent": "random"} if folder == "arena" else {"episodes": 300}
    bot, random = (evaluate(each, env_id, **options) for each in (EXAMPLES / "bots" / folder / "starter.py", "random"))
    assert bot.illegal_actions == 0
    assert bot.mean_return > random.mean_return


def test_q_learning_and_sarsa_plot_their_regret(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["q_learning", "2", str(tmp_path / "regret.png")])
    runpy.run_path(str(EXAMPLES / "q_learning.py"), run_name="__main__")
    assert [0 < float(each) < 1 for each in re.findall(r"regret (\S+)", capsys.readouterr().out)] == [True, True]
    assert (tmp_path / "regret.png").read_bytes().startswith(b"\x89PNG")


@every_game
@pytest.mark.filterwarnings("ignore:.*is different from the unwrapped version")
def test_the_wrapper_for_rllib_puts_the_mask_in_the_observation(env_id):
    env = MaskInObservation(gym.make(env_id))
    check_env(env, skip_render_check=True)
    env.reset(seed=0)
    seen, _, _, _, info = env.step(0)
    assert set(seen) == {"observations", "action_mask"}
    assert np.array_equal(seen["action_mask"], info["action_mask"])
