"""`llm:MODEL` against a server on this machine that stands in for a model's, and text agents in each command."""

import json
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest

from helpers import Page, python_environment
from model_server import KEY, serving
from questgym import QuestGymError, QuestGymWarning
from questgym.agents import TextAgent, compare, evaluate, load_agent, review

DUEL = "questgym/DarkestCombatDuel-v0"
RECALL = "questgym/DarkestExpeditionRecall-v0"


def test_it_scores_as_the_moves_that_it_names_and_its_requests_run_side_by_side(server):
    together = threading.Barrier(8, timeout=30)

    def answer(request):
        if len(server.requests) <= 8:
            together.wait()
        return 200, "Smite"

    server.answer = answer
    results = compare(["llm:Org/Model:7b", lambda obs, mask: 0], DUEL, 8).results
    ours, theirs = results.values()
    assert (ours.returns.tolist(), ours.invalid_reply_rate) == (theirs.returns.tolist(), 0)
    path, key, request = server.requests[0]
    assert (path, key, request["model"]) == ("/v1/chat/completions", f"Bearer {KEY}", "Org/Model:7b")
    assert [message["role"] for message in request["messages"]] == ["system", "user"]


def test_each_command_takes_it_and_neither_the_key_nor_markup_reaches_a_page(server, command):
    reply = f"</script><script>alert(1)</script> {KEY} <move>1</move>"
    server.answer = lambda request: (200, reply if len(request["messages"]) > 2 else "Hm.")
    status, out, _ = command("tournament", DUEL, "llm:m", "random", "--episodes", 3, "--json", "t.json")
    assert (status, "Invalid replies" in out, "50.0%" in out) == (0, True, True)
    assert command("evaluate", DUEL, "llm:m", "--episodes", 3, "--json", "e.json", "--report", "e.html")[0] == 0
    assert json.loads(Path("e.json").read_text())["results"][0]["invalid_reply_rate"] == 0.5
    assert "uses Smite" in command("watch", DUEL, "llm:m", "--text")[1]
    assert command("review", DUEL, "llm:m", "--out", "r.html", "--json", "r.json")[0] == 0
    assert Page(Path("r.html")).reels[0]["decisions"][0]["reply"] == reply.replace(KEY, "[the key]")
    assert not [path for path in Path().iterdir() if KEY in path.read_text()]
    assert "alert(1)" not in Path("r.html").read_text()


@pytest.mark.parametrize(("name", "jobs"), [("evaluate", 1), ("evaluate", 2), ("tournament", 1)])
def test_a_server_that_fails_ends_the_command_in_one_line_and_the_finished_episodes_are_kept(
    server, command, name, jobs
):
    enough = evaluate("llm:m", DUEL, 32).replies + 5
    server.requests.clear()
    server.answer = lambda request: (200, "Smite") if len(server.requests) <= enough else (401, f"wrong key {KEY}")
    status, out, err = command(name, DUEL, "random", "llm:m", "--episodes", 70, "--jobs", jobs)
    assert (status, out, err.count("\n"), KEY in err) == (2, "", 1, False)
    assert "answered 401" in err
    assert "the 102 finished episodes are in unfinished.json" in err
    kept = json.loads(Path("unfinished.json").read_text())["results"]
    assert kept[-1]["returns"] == evaluate(lambda obs, mask: 0, DUEL, 32).returns.tolist()


def test_another_process_keeps_its_episodes_when_a_server_fails(server, command):
    enough, asked = evaluate("llm:m", DUEL, 32).replies + 5, {"a": 0, "b": 0}
    stuck, never = threading.Event(), threading.Event()

    def answer(request):
        """One sticks after its first group of episodes. The other then fails after its own."""
        asked[model := request["model"]] += 1
        if asked[model] <= enough:
            return 200, "Smite"
        if model == "a":
            stuck.set()
        (never if model == "a" else stuck).wait(60)
        return 401, "no"

    server.answer = answer
    err = command("evaluate", DUEL, "llm:a", "llm:b", "--episodes", 70, "--jobs", 2)[2]
    never.set()
    assert "the 64 finished episodes are in unfinished.json" in err


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_does_not_wait_for_a_stuck_request_and_keeps_the_finished_episodes(server, tmp_path, jobs):
    enough, stuck, never = evaluate("llm:m", DUEL, 32).replies + 5, threading.Event(), threading.Event()
    server.requests.clear()
    server.answer = lambda request: (len(server.requests) <= enough or stuck.set() or never.wait(120)) and (200, "1")
    words = [sys.executable, "-m", "questgym", "evaluate", DUEL, "llm:m", "--episodes", "70", "--jobs", str(jobs)]
    with subprocess.Popen(words, cwd=tmp_path, env=python_environment(), stderr=subprocess.PIPE, text=True) as process:
        assert stuck.wait(100)
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=60)[1]
    never.set()
    assert (process.returncode, said) == (
        130,
        "questgym: interrupted; the 32 finished episodes are in unfinished.json\n",
    )


@pytest.mark.parametrize(("jobs", "presses"), [(1, 1), (2, 1), (1, 2)])
def test_with_a_cache_one_ctrl_c_waits_for_the_replies_on_their_way(server, tmp_path, jobs, presses):
    asked, go = threading.Semaphore(0), threading.Event()
    server.answer = lambda request: (asked.release() or go.wait(120)) and (200, "1")
    words = [sys.executable, "-m", "questgym", "evaluate", DUEL, "llm:m,cache=kept", "--episodes=3", f"--jobs={jobs}"]
    with subprocess.Popen(words, cwd=tmp_path, env=python_environment(), stderr=subprocess.PIPE, text=True) as process:
        assert all(asked.acquire(timeout=100) for _ in range(3))
        process.send_signal(signal.SIGINT)
        assert next(line for line in process.stderr if line.strip()).startswith("Keeping the replies on their way")
        go.set() if presses == 1 else process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    go.set()
    assert (len(server.requests), (tmp_path / "kept").read_text().count('"reply"')) == (3, 3 if presses == 1 else 0)


FAILURES = [
    ("cut off", "token limit", {"message": {"content": "Smite"}, "finish_reason": "length"}),
    ("empty", "template", {"message": {"content": None}, "finish_reason": "stop"}),
    ("empty", "template", {"message": {"content": " ", "reasoning_content": "1"}, "finish_reason": "stop"}),
    ("refused", "model", {"message": {"content": None, "refusal": "No."}, "finish_reason": "stop"}),
    ("filtered", "filter", {"message": {"content": "1"}, "finish_reason": "content_filter"}),
]


@pytest.mark.parametrize(("cause", "advice", "choice"), FAILURES)
def test_a_reply_that_is_not_whole_is_asked_for_again_and_never_scored(server, cause, advice, choice):
    server.answer = lambda request: (200, choice if len(server.requests) % 2 else "Stunning Blow")
    result, expected = evaluate("llm:m", DUEL, 1), evaluate(lambda obs, mask: 4, DUEL, 1)
    assert (result.returns, result.left_out, result.replies) == (expected.returns, {}, len(server.requests) // 2)
    server.answer = lambda request: (200, choice)
    for agent, opponent in (("llm:m", "random"), ("random", "llm:m")):
        with pytest.raises(QuestGymError, match=rf"\(10 {cause}\), so there is no score; .*{advice}"):
            evaluate(agent, "DarkestCombat-v0", 10, opponent=opponent)
    with pytest.raises(QuestGymError, match=f"reply was {cause} twice; .*{advice}"):
        review("llm:m", DUEL)


def test_a_few_episodes_are_left_out_and_the_rest_are_paired_by_seed(server, command):
    def answer(request):
        fails = "Crusader: 1/20 HP" in (turn := request["messages"][-1]["content"]) and "Round 4" in turn
        return 200, FAILURES[0][2] if fails else "Smite"

    server.answer = answer
    table = compare({"same": lambda obs, mask: 0, "model": "llm:m"}, DUEL, 100)
    same, model = table.results.values()
    assert 0 < model.left_out["cut off"] == 100 - model.episodes
    assert model.returns.tolist() == same.returns[np.isin(same.seeds, model.seeds)].tolist()
    assert (table.differences["model"].mean_return, model.illegal_actions, model.draw_rate) == (0, 0, 0)
    assert sum(model.defeats.values()) == np.count_nonzero(model.outcomes != "win")
    out = command("evaluate", DUEL, "llm:m", "random", "--episodes", 100, "--json", "a.json", "--report", "a.html")[1]
    assert "100 episodes each" in out
    assert f"failed twice: {100 - model.episodes} cut off" in out
    assert json.loads(Path("a.json").read_text())["results"][0]["left_out"] == model.left_out


def test_an_opponent_that_names_no_move_is_warned_of():
    with pytest.warns(QuestGymWarning, match="100.0% of the replies of the opponent .* named no move"):
        evaluate("random", "DarkestCombat-v0", 3, opponent=TextAgent(lambda chats: [""] * len(chats)))


def refusing(request):
    if "temperature" in request:
        return 400, "Unsupported value: 'temperature' does not support 0 with this model."
    if request["messages"][0]["role"] == "system":
        return 500, "System role not supported"
    assert request["messages"][0]["content"].startswith("You are playing")
    return 200, [
        {"type": "thinking", "thinking": "2"},
        {"type": "text", "text": "<move>"},
        {"type": "text", "text": "1"},
    ]


def test_it_adapts_to_what_a_server_refuses_and_says_so(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY} \n")
    server.answer = refusing
    result = evaluate("llm:m", DUEL, 5)
    assert result.returns.tolist() == evaluate(lambda obs, mask: 0, DUEL, 5).returns.tolist()
    assert [note.split(",")[0] for note in result.notes] == [
        "llm:m takes no temperature",
        "llm:m takes no system message",
    ]
    assert {key for _, key, _ in server.requests} == {f"Bearer {KEY}"}
    monkeypatch.setenv("OPENAI_API_KEY", "sk-\u2026")
    with pytest.raises(QuestGymError, match="OPENAI_API_KEY holds"):
        evaluate("llm:m", DUEL, 1)


@pytest.mark.parametrize("status", [429, 503, 502])
def test_a_server_that_takes_one_request_at_a_time_works(server, status):
    busy = threading.Lock()

    def answer(request):
        if not busy.acquire(blocking=False):
            return status, "busy"
        time.sleep(0.003)
        busy.release()
        return 200, "1"

    server.answer = answer
    assert evaluate("llm:m", DUEL, 12).returns.tolist() == evaluate(lambda obs, mask: 0, DUEL, 12).returns.tolist()


def test_it_outlasts_a_rate_limit_but_not_a_server_that_stays_down_or_silent(server):
    server.answer = lambda request: (429, "slow down") if len(server.requests) <= 6 else (200, "1")
    assert evaluate("llm:m", DUEL, 1).episodes == 1
    for status, said, count in ((429, "slow down", 9), (500, "oops", 3), (429, "insufficient_quota", 1)):
        server.answer, server.requests[:] = lambda request, answer=(status, said): answer, []
        with pytest.raises(QuestGymError, match=f"answered {status}"):
            evaluate("llm:m", DUEL, 1)
        assert len(server.requests) == count
    server.answer = lambda request: (never.wait(60), "1")
    never = threading.Event()
    with pytest.raises(QuestGymError, match=r"answered nothing for 0\.2 seconds"):
        evaluate("llm:m,timeout=0.2", DUEL, 1)
    never.set()


def test_on_a_forgetful_id_a_model_gets_its_whole_episode_unless_it_is_set_otherwise(server):
    server.answer, limit = lambda request: (200, "1"), {"max_episode_steps": 12}
    for spec, env_id, longest in (("llm:m", RECALL, 12), ("llm:m, History=2", RECALL, 3), ("llm:m", DUEL, 1)):
        server.requests.clear()
        replies = evaluate(spec, env_id, 1, **limit).replies
        lengths = [len(request["messages"]) for *_, request in server.requests]
        assert lengths == [2 * min(turn, longest) for turn in range(1, replies + 1)]
        assert (replies > 3, server.requests[0][2]["model"]) == (True, "m")


@pytest.mark.parametrize(
    "too_long",
    [
        (400, "This model's maximum context length is 4096 tokens. Reduce the system prompt or the messages."),
        (200, {"message": {"content": "1"}, "usage": {"prompt_tokens": 1000}}),
    ],
)
def test_a_history_that_does_not_fit_is_an_error_that_names_the_setting(server, too_long):
    server.answer = lambda request: too_long if len(request["messages"]) > 8 else (200, "1")
    with pytest.raises(QuestGymError, match=r"shorten the history, as in llm:m,history=[234]$"):
        evaluate("llm:m", RECALL, 1)


def test_nothing_goes_to_a_server_that_was_not_named(server, monkeypatch):
    server.answer = lambda request: (307, "moved")
    with pytest.raises(QuestGymError, match="answered 307"):
        evaluate("llm:m", DUEL, 1)
    assert [path for path, *_ in server.requests] == ["/v1/chat/completions"]
    monkeypatch.delenv("OPENAI_BASE_URL")
    with pytest.raises(QuestGymError, match="needs its server's address in OPENAI_BASE_URL"):
        load_agent("llm:m", DUEL)


def test_a_text_agent_in_a_file_plays_in_a_tournaments_sandbox(command):
    Path("mine.py").write_text(
        "from questgym.agents import TextAgent\nagent = TextAgent(lambda chats: ['?'] * len(chats))"
    )
    assert command("tournament", DUEL, "mine.py", "--episodes", 2, "--json", "t.json")[0] == 0
    assert json.loads(Path("t.json").read_text())["results"][0]["invalid_reply_rate"] == 1


def test_a_history_holds_the_last_turns_of_this_episode_alone():
    lengths = []

    def generate(chats):
        lengths.append(len(chats[0]))
        return ["Bulwark"]

    result = evaluate(TextAgent(generate, history=2, side_by_side=1), DUEL, 2)
    assert lengths == [2 + 2 * min(step, 2) for length in result.lengths for step in range(length)]


def test_it_plays_in_a_loop_of_ones_own_and_a_review_has_its_replies():
    agent, env = TextAgent(lambda chats: ["Stun it: <move>2</move>"] * len(chats)), gym.make(DUEL).unwrapped
    obs, info = env.reset(seed=0)
    assert load_agent(agent, env).act(obs, info["action_mask"], env.get_state()) == 4
    assert {each.reply for each in review(agent, DUEL).decisions} == {"Stun it: <move>2</move>"}


def test_in_pettingzoo_each_seat_is_told_its_own_side():
    told, env = [], pettingzoo.make("parallel", "questgym/CrashLoyal-v1")
    agent = load_agent(TextAgent(lambda chats: told.append(chats[0][1]["content"]) or ["Wait"]), env)
    env.reset(seed=0)
    for seen in env.step({"south_0": 61, "north_0": 0})[0].values():
        agent.act(seen["observation"], seen["action_mask"], env.unwrapped.get_state())
    assert [re.search(r"South has (\d)", each)[1] for each in told] == ["3", "8"]


@pytest.mark.parametrize("answer", ["1", [], None, [1]])
def test_a_wrong_answer_from_generate_is_an_error_and_no_bad_play(answer):
    with pytest.raises(QuestGymError, match="reply"):
        evaluate(TextAgent(lambda chats: answer), DUEL, 1)


def test_settings_reach_the_server_and_the_results(server, command):
    spec = (
        'llm:Org/m, Temperature=0.7,max_tokens=99,top_p=0.9,stop=["a","b"],chat_template_kwargs.enable_thinking=false,'
        'response_format={type="json_object", name="a}, b="}'
    )
    assert command("evaluate", DUEL, f"{spec},side_by_side=2,timeout=5", "--episodes", 2, "--json", "a.json")[0] == 0
    sent = {"temperature": 0.7, "max_tokens": 99, "top_p": 0.9, "stop": ["a", "b"]}
    sent["chat_template_kwargs"] = {"enable_thinking": False}
    sent["response_format"] = {"type": "json_object", "name": "a}, b="}
    assert {key: value for key, value in server.requests[0][2].items() if key != "messages"} == {
        "model": "Org/m",
        **sent,
    }
    [entry] = json.loads(Path("a.json").read_text())["results"]
    assert entry["model_settings"] == {"history": None, "retries": 2, **sent}


def test_no_more_requests_are_made_at_once_than_it_is_told(server):
    open_now, most = [], []

    def answer(request):
        open_now.append(1)
        most.append(len(open_now))
        time.sleep(0.01)
        open_now.pop()
        return 200, "1"

    server.answer = answer
    evaluate("llm:m,side_by_side=3", DUEL, 6)
    assert max(most) in (2, 3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("temprature=1", "did you mean temperature"),
        ("temperature=hot", "temperature"),
        ("history=-1", "history"),
        ("stream=true", "takes no stream"),
        (f"api_key={KEY}", "give that variable's name"),
        (f"key={KEY}", "and not the key"),
        ("key=NO_SUCH_KEY", "no key in the variable NO_SUCH_KEY"),
        (f"url=http://me:{KEY}@localhost/v1", "no password"),
        ("url=localhost:8000", "url= must begin with http"),
    ],
)
def test_a_bad_setting_is_refused_before_any_request_and_no_key_is_repeated(server, settings, message):
    with pytest.raises(QuestGymError, match=message) as caught:
        evaluate(f"llm:m,{settings}", DUEL, 1)
    assert (server.requests, KEY in str(caught.value)) == ([], False)


def test_two_models_may_be_on_two_servers_and_each_gets_only_its_own_key(server, monkeypatch):
    monkeypatch.setenv("SECOND_KEY", "sk-of-the-second")
    with serving() as second:
        compare(["llm:a", f"llm:b,url={second.url}", f"llm:c,url={second.url},key=SECOND_KEY"], DUEL, 1)
    first, other = ({(request["model"], key) for _, key, request in it.requests} for it in (server, second))
    assert (first, other) == ({("a", f"Bearer {KEY}")}, {("b", "Bearer none"), ("c", "Bearer sk-of-the-second")})


def test_old_reasoning_is_not_sent_back():
    def generate(chats):
        said.update(each["content"] for each in chats[0] if each["role"] == "assistant")
        return [next(replies, "1")]

    said, replies = set(), iter(["<Think>A long thought.</Think> Keep It: <move>2</move>", "<think>Never ending"])
    evaluate(TextAgent(generate, history=9), DUEL, 1)
    assert said - {"1"} == {"Keep It: <move>2</move>", "(no answer)"}


def test_with_a_cache_nothing_is_asked_twice_but_another_model_or_episode_is_asked_anew(server, tmp_path):
    def asked(spec, **keywords):
        server.requests.clear()
        return evaluate(f"{spec},cache={tmp_path / 'a.jsonl'}", DUEL, 4, **keywords).replies, len(server.requests)

    replies, first = asked("llm:m")
    with (tmp_path / "a.jsonl").open("a") as file:
        file.write('\n{"key": "cut sh')
    assert (first, asked("llm:m,timeout=9")) == (replies, (replies, 0))
    for replies, requests in (asked("llm:n"), asked("llm:m,temperature=1"), asked("llm:m", seed=1)):
        assert requests == replies
    assert asked("llm:n")[1] == 0


def test_a_file_that_is_no_cache_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(QuestGymError, match="not a file of a model's replies"):
        evaluate(TextAgent(lambda chats: ["1"] * len(chats), cache=tmp_path / "notes.txt"), DUEL, 1)
    assert (tmp_path / "notes.txt").read_text() == "mine"
