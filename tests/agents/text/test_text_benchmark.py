import json
import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from helpers import TESTS, Page
from questgym import QuestGymError
from questgym.agents import TextAgent, benchmark_text, evaluate, load_text_card, solve
from questgym.agents.text.cache import ReplyCache
from questgym.agents.text_suite.cards import ranked
from questgym.agents.text_suite.tasks import REPLIES, TEXT_SUITE

small_card = partial(benchmark_text, replies=1, progress=False)


@pytest.fixture
def two_tasks(monkeypatch):
    """The others take seconds to solve."""
    for name in ("pairs", "small"):
        monkeypatch.delitem(TEXT_SUITE, name)


def says(reply):
    return TextAgent(lambda chats: [reply] * len(chats))


def test_the_default_is_about_3000_replies_and_meets_each_test_puzzle_equally_often():
    assert sum(task.episodes * task.turns for task in TEXT_SUITE.values()) == pytest.approx(REPLIES, rel=0.05)
    for name, each in {"puzzles": [1] * 200, "pairs": [2] * 50}.items():
        task, seeds = TEXT_SUITE[name].planned(REPLIES, None)
        assert (task.is_test, np.bincount(list(map(task.level_of_seed, seeds))).tolist()) == (True, each)


def test_the_pairs_anchors_are_true():
    task = TEXT_SUITE["pairs"]
    assert solve(task.env_id, split=task.split).value == pytest.approx(task.anchors.reference, abs=1e-6)
    for agent in ("random", "scripted"):
        low, high = evaluate(agent, task.env_id, 10_000, split=task.split).mean_return_ci
        assert low < getattr(task.anchors, agent) < high


def test_perfect_play_scores_1_on_every_task():
    card = small_card("optimal")
    assert [each.score for each in card.tasks.values()] == pytest.approx([1] * 4)


def test_scripted_scores_0_within_its_interval_and_above_a_fixed_reply(two_tasks):
    scripted, fixed = (small_card(agent, replies=300) for agent in ("scripted", says("3")))
    assert fixed.score_interval[1] < scripted.score_interval[0] < 0 < scripted.score_interval[1]


def test_a_model_that_names_no_move_ranks_last_whatever_its_score(two_tasks):
    mute, plays = small_card(says("Hm."), name="mute"), small_card(says("1"), name="plays")
    lucky = replace(mute, tasks={name: replace(each, regret=0) for name, each in mute.tasks.items()})
    assert (mute.unread, mute.wasted_turns) == (mute.replies, mute.replies // 3)
    assert [card.model for card in ranked([lucky, plays]).cards] == ["plays", "mute"]
    assert "mute ranks below all that play: it wasted 100% of its turns" in str(mute)


def test_episodes_that_all_end_alike_still_give_an_interval(monkeypatch):
    for name in ("puzzles", "pairs"):
        monkeypatch.delitem(TEXT_SUITE, name)
    card = small_card(replace(says("Hm."), retries=0))
    low, high = card.tasks["small"].regret_interval
    assert 0 <= low < card.tasks["small"].regret < high < 10


def test_more_replies_build_on_fewer_and_another_name_is_another_model(server, two_tasks, command):
    server.answer = lambda request: (200, "1")
    statuses = [command("benchmark", "llm:m", "--replies", size)[0] for size in (1, 60, 1)]
    asked, server.requests[:] = len(server.requests), []
    status, out, _ = command("benchmark", "llm:m,name=v2", "--replies", 60)
    assert ([*statuses, status], "llm:m (v2)" in out, len(server.requests)) == ([0] * 4, True, asked)
    assert not any("name" in request for *_, request in server.requests)


def test_a_model_with_no_score_is_named_and_the_others_are_ranked(server, two_tasks, command):
    server.answer = lambda request: (200, "" if request["model"] == "mute" else "1")
    status, out, err = command("benchmark", "llm:mute", "llm:m", "--replies", 1)
    assert re.search(r"llm:mute on \w+: over 10%", err)
    assert (status, "Score (95%)" in out) == (2, True)


def test_fresh_puzzles_follow_from_their_seed_and_are_compared_only_with_their_like(two_tasks):
    first, again, other = (TEXT_SUITE["puzzles"].planned(1, seed)[0].levels for seed in (5, 5, 6))
    assert first == again != other
    with pytest.raises(QuestGymError, match="played other episodes"):
        ranked([small_card("random", fresh=5), small_card("random")])


def test_it_goes_on_after_a_failed_server_and_asks_nothing_again(server, two_tasks, tmp_path, capsys):
    reply = {"message": {"content": "1"}, "usage": {"prompt_tokens": 700, "completion_tokens": 2}}
    server.answer = lambda request: (200, reply)
    whole, needed = small_card("llm:m", replies=60), len(server.requests)
    answered, server.requests[:] = [], []
    server.answer = lambda request: (401, "no") if len(answered) >= 10 else answered.append(1) or (200, reply)
    with pytest.raises(QuestGymError, match="answered 401"):
        small_card("llm:m", replies=60, out=tmp_path)
    server.answer, server.requests[:] = lambda request: (200, reply), []
    assert small_card("llm:m,timeout=50", replies=60, out=tmp_path, progress=True) == whole
    assert (
        f"expect about 42 requests in all, and more if it stalls or names no move. Its folder has {len(answered)}"
        in (capsys.readouterr().err)
    )
    assert (small_card("llm:m", replies=60, out=tmp_path), len(server.requests)) == (whole, needed - len(answered))
    assert (whole.replies, whole.prompt_tokens, whole.reply_tokens) == (needed, 700 * needed, 2 * needed)
    for other, what in (("llm:n", "another model"), ("llm:m,temperature=1", "another setting")):
        with pytest.raises(QuestGymError, match=what):
            small_card(other, replies=60, out=tmp_path)


def test_after_a_ctrl_c_with_no_folder_the_replies_are_kept_under_runs(two_tasks, tmp_path, monkeypatch):
    def generate(chats):
        calls.append(len(chats))
        if len(calls) == 3:
            raise KeyboardInterrupt
        return ["1"] * len(chats)

    calls = []
    monkeypatch.chdir(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        small_card(TextAgent(generate))
    [kept] = Path("runs").iterdir()
    assert small_card(TextAgent(generate), out=kept).replies == sum(calls) - calls[2]


def test_cut_off_replies_are_counted_and_asked_for_again_only_if_there_were_too_many(server, two_tasks, tmp_path):
    cut_off = {"finish_reason": "length", "message": {"content": "Let me"}}
    server.answer = lambda request: (200, cut_off)
    with pytest.raises(QuestGymError, match="raise max_tokens"):
        small_card("llm:m", out=tmp_path)
    server.answer, server.requests[:] = lambda request: (200, cut_off if len(server.requests) == 1 else "1"), []
    card = small_card("llm:m,side_by_side=1", out=tmp_path)
    assert (card.cut_off, card.unread, card.replies) == (1, 0, len(server.requests) - 1)


def test_the_command_ranks_models_on_a_page_whose_worst_moves_link_to_their_replies(server, two_tasks, command):
    server.answer = lambda request: (200, "<b>Bold</b> <move>3</move>" if request["model"] == "<i>" else "1")
    words = "benchmark", "llm:<i>", "llm:m,temperature=0.5", "scripted", "--replies", 1
    status, out, _ = command(*words, "--report", "a.html", "--json", "a.json")
    asked, page = len(server.requests), Page("a.html")
    assert (status, "llm:m played with retries=2, temperature=0.5" in out) == (0, True)
    assert {link for link in page.links if link.startswith("#")} == {f"#review-{i + 1}" for i in range(len(page.reels))}
    replies = {decision["reply"] for reel in page.reels for decision in reel["decisions"]}
    assert ("<b>Bold</b> <move>3</move>" in replies, "i" in page.tags) == (True, False)
    assert (command(*words)[0], len(server.requests)) == (0, asked)
    assert command("benchmark", "runs/text-benchmark", "--json", "b.json")[0] == 0
    assert json.loads(Path("a.json").read_text())["results"] == json.loads(Path("b.json").read_text())["results"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["llm:m", "--seeds", 2], "--seeds is not for"),
        (["native", "--fresh", 1], "--fresh is for"),
        (["--text"], "name a model"),
    ],
)
def test_an_option_of_the_other_benchmark_is_refused(command, words, message):
    status, _, err = command("benchmark", *words)
    assert (status, message in err) == (2, True)


def test_a_card_and_replies_of_format_1_open():
    card = load_text_card(TESTS / "samples" / "text-card-1")
    assert (card.model, list(card.tasks), len(card.worst)) == ("sample", ["puzzles", "duel"], 3)
    assert len(ReplyCache(TESTS / "samples" / "text-card-1" / "replies.jsonl", None)) == card.replies


@pytest.mark.parametrize("text", ["", "[]", '{"format": 2}', '{"format": 1, "model": 3}'])
def test_a_damaged_card_is_named(tmp_path, text):
    (tmp_path / "text-card.json").write_text(text)
    with pytest.raises(QuestGymError, match=r"text-card\.json"):
        load_text_card(tmp_path)
