"""`llm:MODEL` against a server on this machine that stands in for a model's, and text agents in each command."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import gymnasium as gym
import pettingzoo
import pytest

from helpers import Page
from questgym import QuestGymError
from questgym.agents import TextAgent, compare, evaluate, load_agent, review, solve

DUEL, KEY = "questgym/DarkestCombatDuel-v0", "sk-a-secret-of-the-users"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], request))
        status, reply = self.server.answer(request)
        body = (
            {"choices": [{"message": {"role": "assistant", "content": reply}}]} if status == 200 else {"error": reply}
        )
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64


@pytest.fixture
def server(monkeypatch):
    with Server(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answer = [], lambda request: (200, "I pick **Smite**.")
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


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
    server.answer = lambda request: (200, reply if len(request["messages"]) > 2 else None)
    status, out, _ = command("tournament", DUEL, "llm:m", "random", "--episodes", 3, "--json", "t.json")
    assert (status, "Invalid replies" in out, "50.0%" in out) == (0, True, True)
    assert command("evaluate", DUEL, "llm:m", "--episodes", 3, "--json", "e.json", "--report", "e.html")[0] == 0
    assert json.loads(Path("e.json").read_text())["results"][0]["invalid_reply_rate"] == 0.5
    assert "uses Smite" in command("watch", DUEL, "llm:m", "--text")[1]
    assert command("review", DUEL, "llm:m", "--out", "r.html", "--json", "r.json")[0] == 0
    assert Page(Path("r.html")).reels[0]["decisions"][0]["reply"] == reply.replace(KEY, "[the key]")
    assert not [path for path in Path().iterdir() if KEY in path.read_text()]
    assert "alert(1)" not in Path("r.html").read_text()


@pytest.mark.parametrize("name", ["evaluate", "tournament"])
def test_a_server_that_fails_ends_the_command_in_one_line_and_the_finished_episodes_are_kept(server, command, name):
    enough = evaluate("llm:m", DUEL, 32).replies + 5
    server.requests.clear()
    server.answer = lambda request: (200, "Smite") if len(server.requests) <= enough else (401, f"wrong key {KEY}")
    status, out, err = command(name, DUEL, "random", "llm:m", "--episodes", 70)
    assert (status, out, err.count("\n"), KEY in err) == (2, "", 1, False)
    assert "answered 401" in err
    assert "the 102 finished episodes are in unfinished.json" in err
    kept = json.loads(Path("unfinished.json").read_text())["results"]
    assert kept[1]["returns"] == evaluate(lambda obs, mask: 0, DUEL, 32).returns.tolist()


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


def test_the_solver_gives_a_model_a_sampled_grade_on_the_turns_that_it_would_read(monkeypatch):
    monkeypatch.setattr("questgym.agents.solver.solution.EPISODES", 50)
    agent = TextAgent(lambda chats: ["2" if "miss" in chat[1]["content"] else "1" for chat in chats])
    grade = solve(DUEL).grade(agent)
    assert grade.interval
    assert grade.mean_return == evaluate(agent, DUEL, 50).mean_return


@pytest.mark.parametrize("answer", ["1", [], None, [1]])
def test_a_wrong_answer_from_generate_is_an_error_and_no_bad_play(answer):
    with pytest.raises(QuestGymError, match="reply"):
        evaluate(TextAgent(lambda chats: answer), DUEL, 1)
