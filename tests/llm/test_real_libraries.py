"""The text form with real trainers, a real server and a small public model. These download it: see `make llm`."""

import re
import runpy
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
import torch
from openenv import GenericEnvClient
from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM, pipeline
from trl.chat_template_utils import qwen2_5_chat_template

from helpers import ROOT, Page
from questgym.agents import TextAgent, evaluate, make_text

MODEL, DUEL, EXAMPLES = "HuggingFaceTB/SmolLM2-135M-Instruct", "questgym/DarkestCombatDuel-v0", ROOT / "examples"
pytestmark = pytest.mark.filterwarnings("default")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(port, *command):
    with subprocess.Popen(list(map(str, command))) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            assert process.poll() is None
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def run_example(name, monkeypatch, *arguments):
    monkeypatch.setattr("sys.argv", [name, *map(str, arguments)])
    return runpy.run_path(str(EXAMPLES / name), run_name="__main__")


def test_openenv_gives_clients_side_by_side_the_text_environments_episodes():
    def episode(seed):
        with GenericEnvClient(base_url=address).sync() as client:
            steps = [client.reset(seed=seed)]
            while not steps[-1].done:
                steps.append(client.step({"reply": ["Smite", "2", "?"][len(steps) % 3]}))
        return steps

    port = free_port()
    server = serving(port, sys.executable, EXAMPLES / "openenv_server.py", DUEL, port, "graded")
    with server as address, ThreadPoolExecutor(8) as pool:
        episodes = list(pool.map(episode, range(16)))
    env = make_text(DUEL, graded=True)
    for seed, (first, *steps) in enumerate(episodes):
        assert (first.observation["instructions"], first.observation["text"]) == (
            env.instructions,
            env.reset(seed=seed)[0],
        )
        for i, step in enumerate(steps, 1):
            text, reward, terminated, truncated, info = env.step(["Smite", "2", "?"][i % 3])
            assert (step.observation["text"], step.reward, step.done) == (text, reward, terminated or truncated)
            assert info.items() <= step.observation.items()


def test_grpo_takes_a_step_on_regret(tmp_path, monkeypatch):
    names = run_example("trl_grpo.py", monkeypatch, 1, MODEL, tmp_path)
    assert -2.1 < names["trainer"].state.log_history[0]["reward"] <= 0
    assert (tmp_path / "model.safetensors").exists()


def save_a_tiny_caller_of_tools(folder):
    """It learns that a reply is a call of `play`, with the move 1 or 2, whatever came before."""
    tokenizer, rng = AutoTokenizer.from_pretrained(MODEL), torch.manual_seed(0)
    tokenizer.chat_template = qwen2_5_chat_template
    calls = [
        f'\n<tool_call>\n{{"name": "play", "arguments": {{"move": "{i}"}}}}\n</tool_call><|im_end|>' for i in (1, 2)
    ]
    tokenizer.add_tokens([call.strip().removesuffix("<|im_end|>") for call in calls])
    ids = tokenizer([f"<|im_start|>assistant{call}" for call in calls], return_tensors="pt").input_ids.repeat(4, 1)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = LlamaConfig(vocab_size=len(tokenizer), max_position_embeddings=8192, eos_token_id=2, **sizes)
    optimiser = torch.optim.Adam((model := LlamaForCausalLM(config)).parameters(), 0.02)
    for _ in range(200):
        before = torch.randint(len(tokenizer), (len(ids), 6), generator=rng)
        optimiser.zero_grad()
        model(torch.cat([before, ids], 1), labels=torch.cat([before * 0 - 100, ids], 1)).loss.backward()
        optimiser.step()
    model.save_pretrained(folder), tokenizer.save_pretrained(folder)


def test_grpo_takes_a_step_on_whole_episodes_that_start_alike(tmp_path, monkeypatch):
    save_a_tiny_caller_of_tools(tmp_path / "caller")
    trainer = run_example("trl_grpo_episodes.py", monkeypatch, 1, tmp_path / "caller", tmp_path / "out")["trainer"]
    log, played = trainer.state.log_history[0], trainer.environments
    assert len({int(each.env.get_state()["seed"]) for each in played}) == 1
    assert (all(each.is_over for each in played), log["tools/call_frequency"] > 1) == (True, True)
    assert log["reward"] == pytest.approx(-sum(each.regret for each in played) / len(played), abs=1e-5)
    assert log["grad_norm"] > 0


def test_fine_tuning_teaches_it_to_reply_and_its_server_then_plays_as_it_does_in_process(
    tmp_path, monkeypatch, capsys, command
):
    run_example("fine_tune.py", monkeypatch, 12, 4, folder := tmp_path / "model")
    before, after = re.findall(r"(?:Before|After): regret (\S+)", capsys.readouterr().out)
    assert float(after) < float(before)
    model, port = pipeline("text-generation", str(folder), do_sample=False), free_port()
    agent = TextAgent(lambda chats: [each[0]["generated_text"][-1]["content"] for each in model(chats)])
    serve = Path(sys.executable).with_name("transformers"), "serve", folder, "--host", "127.0.0.1", "--port", port
    with serving(port, *serve) as address:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{address}/v1")
        served = evaluate(f"llm:{folder}", DUEL, 2)
        assert command("review", DUEL, f"llm:{folder}", "--seed", 1, "--out", "review.html")[0] == 0
    assert (served.returns.tolist(), served.invalid_reply_rate) == (evaluate(agent, DUEL, 2).returns.tolist(), 0)
    assert Page(Path("review.html")).reels
