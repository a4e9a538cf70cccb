"""Teach a small language model the duel on the CPU, and give its regret for each episode.

Usage: python examples/fine_tune.py [STEPS] [EPISODES] [MODEL_FOLDER]. It needs transformers 5.27 and datasets.
"""

import sys
import tempfile
from typing import Any

import torch
from datasets import load_dataset
from tqdm import trange
from transformers import AutoModelForCausalLM, AutoTokenizer, get_linear_schedule_with_warmup

from questgym.agents import TextAgent, evaluate, solve, text_dataset

MODEL, ID = "HuggingFaceTB/SmolLM2-135M-Instruct", "questgym/DarkestCombatDuel-v0"
STEPS, EPISODES, OUT = (*sys.argv[1:], *("150", "100", "duel-model")[len(sys.argv) - 1 :])
BATCH, RATE, SOFTNESS, REPLY_TOKENS = 8, 2e-4, 0.02, 16

torch.manual_seed(0)
tokenizer = AutoTokenizer.from_pretrained(MODEL, padding_side="left")
model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
half_precision = torch.autocast("cpu", enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16")))
with tempfile.TemporaryDirectory() as folder:
    train = list(load_dataset("json", data_files=text_dataset(ID, folder), cache_dir=folder)["train"].shuffle(seed=0))
rules = tokenizer.apply_chat_template(train[0]["prompt"][:1], tokenize=False)
rules_ids = tokenizer([rules], return_tensors="pt").input_ids


def encode(chats: list[list[dict]], replies: list[str]) -> tuple[torch.Tensor, torch.Tensor, Any]:
    """Token ids, their mask and a cache. The rules are most of every prompt, so the model reads them only once."""
    prompts = tokenizer.apply_chat_template(chats, tokenize=False, add_generation_prompt=True)
    texts = [prompt.removeprefix(rules) + reply for prompt, reply in zip(prompts, replies, strict=True)]
    turns, shared = tokenizer(texts, padding=True, return_tensors="pt"), rules_ids.expand(len(chats), -1)
    cache = model.model(rules_ids, use_cache=True).cache
    cache.batch_repeat_interleave(len(chats))
    mask = torch.cat([torch.ones_like(shared), turns.attention_mask], 1)
    return torch.cat([shared, turns.input_ids], 1), mask, cache


def loss_of(rows: list[dict]) -> torch.Tensor:
    """The reply is a move's number, likelier as the move is worth more, and then it ends. Each has three moves."""
    values, own = torch.tensor([row["values"] for row in rows]), slice(rules_ids.shape[1], None)
    ids, mask, cache = encode([row["prompt"] for row in rows], [str(best + 1) for best in values.argmax(1).tolist()])
    positions = (mask.cumsum(1) - 1)[:, own]
    logits = model(ids[:, own], mask, position_ids=positions, cache=cache, logits_to_keep=2).logits
    first, then = logits.float().log_softmax(-1).unbind(1)
    numbers = tokenizer.convert_tokens_to_ids(["1", "2", "3"])
    return -((values / SOFTNESS).softmax(1) * first[:, numbers]).sum(1).mean() - then[:, tokenizer.eos_token_id].mean()


@torch.no_grad()
@half_precision
def generate(chats: list[list[dict]]) -> list[str]:
    ids, mask, cache = encode(chats, [""] * len(chats))
    said = model.generate(ids, attention_mask=mask, cache=cache, max_new_tokens=REPLY_TOKENS)
    return tokenizer.batch_decode(said[:, ids.shape[1] :], skip_special_tokens=True)


def report(name: str, replier: Any) -> None:
    """A reply that names no move wastes the turn."""
    result = evaluate(TextAgent(replier, retries=0), ID, int(EPISODES))
    low, high = result.mean_regret_ci
    print(f"{name}: regret {result.mean_regret:.3f} +/- {(high - low) / 2:.3f}, {result.invalid_reply_rate:.0%} unread")


solution = solve(ID)
for player in ("random", "scripted"):
    print(f"{player}: regret {solution.value - solution.value_of(player):.3f}")
for move in train[0]["moves"]:
    report(f"Always {move}", lambda chats, move=move: [move] * len(chats))
report("Before", generate)

model.requires_grad_(False)
upper_half = model.model.layers[len(model.model.layers) // 2 :].requires_grad_(True)  # That saves a third of the time.
optimiser = torch.optim.AdamW(upper_half.parameters(), RATE, betas=(0.9, 0.95), fused=True)
schedule = get_linear_schedule_with_warmup(optimiser, 5, int(STEPS))
for step in (bar := trange(int(STEPS), desc="Training", leave=False)):
    with half_precision:
        loss = loss_of([train[(step * BATCH + i) % len(train)] for i in range(BATCH)])
    optimiser.zero_grad()
    loss.backward()
    torch.nn.utils.clip_grad_norm_(upper_half.parameters(), 1.0)
    optimiser.step()
    schedule.step()
    bar.set_postfix(loss=loss.item())
model.save_pretrained(OUT)
tokenizer.save_pretrained(OUT)
report("After", generate)
