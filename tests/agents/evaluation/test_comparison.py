import random
import sys
import threading
import time
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from helpers import CHAMPION, run_python
from questgym import QuestGymError
from questgym.agents import compare, evaluate, load_agent
from questgym.agents.evaluation.results import Difference, over_runs


def first_legal(obs, mask):
    return int(mask.argmax())


def test_each_agent_scores_as_evaluate_says_and_differs_from_the_first_seed_by_seed():
    agents, options = ["random", "scripted", first_legal, load_agent("pretrained", CHAMPION)], {"max_episode_steps": 90}
    table = compare(agents, CHAMPION, 300, seed=4, **options)
    alone = [evaluate(agent, CHAMPION, 300, 4, **options) for agent in agents]
    assert list(table.results) == ["random", "scripted", "first_legal", "pretrained"]
    assert [each.returns.tolist() for each in table.results.values()] == [each.returns.tolist() for each in alone]
    difference = table.differences["scripted"]
    assert difference.returns.tolist() == (alone[1].returns - alone[0].returns).tolist()
    assert difference.win_rate == pytest.approx(alone[1].win_rate - alone[0].win_rate)
    assert 0 < difference.mean_return_ci[0] < difference.mean_return < difference.mean_return_ci[1]
    assert f"{difference.mean_return:+.3f} +/-" in str(table).splitlines()[-4]


def test_names_stay_apart_and_stay_text():
    table = compare(["random", "random"], "escape", 5)
    assert table.differences["random #2"].mean_return == 0
    page = compare({"<b>{0}": "random", "other": "scripted"}, "escape", 5)
    assert ("<b>" in page._repr_html_(), "&lt;b&gt;{0}" in page._repr_html_(), "<b>{0}" in str(page)) == (
        False,
        True,
        True,
    )


def test_processes_give_the_same_and_the_callers_generators_are_left_alone():
    agents, before = (
        ["scripted", load_agent("pretrained", CHAMPION)],
        (random.getstate(), np.random.get_state()[1].tolist()),
    )
    assert str(compare(agents, CHAMPION, 20)) == str(compare(agents, CHAMPION, 20, jobs=2))
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before


@pytest.mark.parametrize("agents", ["random", [], None, ["nobody"]])
def test_what_is_no_list_of_agents_is_refused(agents):
    with pytest.raises(QuestGymError, match="agent"):
        compare(agents, "escape", 1)


def test_a_notebook_gets_a_bar_and_a_pipe_none(monkeypatch, capsys):
    def slow(obs, mask):
        time.sleep(0.1)
        return first_legal(obs, mask)

    compare([slow], "escape", 1, max_episode_steps=6)
    monkeypatch.setitem(sys.modules, "ipykernel", SimpleNamespace())
    compare([slow], "escape", 1, max_episode_steps=6, progress=False)
    assert capsys.readouterr().err == ""
    compare([slow], "escape", 1, max_episode_steps=6)
    assert "Evaluating" in capsys.readouterr().err


def test_seeds_name_the_episodes_and_a_network_can_sample():
    whole = evaluate("pretrained", CHAMPION, 40, deterministic=False)
    agent, seeds = load_agent("pretrained", CHAMPION), whole.seeds[[7, 2]]
    assert (
        evaluate(agent, CHAMPION, seeds=seeds, deterministic=False).returns.tolist() == whole.returns[[7, 2]].tolist()
    )
    table = compare([agent], CHAMPION, seeds=whole.seeds.tolist(), deterministic=False)
    assert (
        table.results["pretrained"].returns.tolist()
        == whole.returns.tolist()
        != evaluate(agent, CHAMPION, 40).returns.tolist()
    )


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"seeds": []}, "length of seeds"),
        ({"seeds": 3}, "seeds is a list"),
        ({"seeds": [1, -1]}, "each of seeds"),
        ({"seeds": [1], "episodes": 5}, "without episodes"),
        ({"deterministic": "no"}, "True, False or None"),
        ({"determinstic": True}, "keyword 'determinstic'"),
        ({"env_id": gym.make(CHAMPION)}, "give an environment's id"),
    ],
)
def test_a_wrong_argument_is_named(keywords, cause):
    for score, agents in ((evaluate, "random"), (compare, ["random"])):
        with pytest.raises(QuestGymError, match=cause):
            score(agents, **{"env_id": CHAMPION} | keywords)


def test_the_difference_of_a_folder_of_runs_allows_for_how_they_vary():
    good, bad = (evaluate(name, CHAMPION, 200) for name in ("scripted", "random"))
    low, high = Difference.between(bad, over_runs("runs", [good, bad, good, bad])).mean_return_ci
    assert (low < 0.1, high > good.mean_return - bad.mean_return - 0.2) == (True, True)


def test_a_notebooks_function_is_played_in_other_processes(tmp_path):
    code = """
from questgym.agents import compare
def f(obs, mask):
    return int(mask.argmax())
one, two = (str(compare([f, lambda obs, mask: 0], "escape", 5, jobs=n, max_episode_steps=20)) for n in (1, 2))
assert one == two
"""
    run_python(code, tmp_path)


def test_what_cannot_be_sent_is_named():
    lock = threading.Lock()
    with pytest.raises(QuestGymError, match="cannot be sent to another process"):
        compare([lambda obs, mask: int(lock.locked())], "escape", 2, jobs=2)


def test_blas_gets_no_more_threads_than_the_batch():
    seen = set()

    def looks(obs, mask):
        seen.update(each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas")
        return 0

    with threadpool_limits(2, "blas"):
        evaluate(looks, "escape", 1, max_episode_steps=1, progress=False)
    assert seen == {1}
