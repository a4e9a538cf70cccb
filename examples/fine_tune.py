"""Teach a small language model the duel on the CPU, and give its exact regret on positions that it never saw.

Usage: python examples/fine_tune.py [STEPS] [TEST_POSITIONS] [MODEL_FOLDER]. It needs transformers 5.27 and datasets.
"""

import sys
import tempfile
from typing import Any

import numpy as np
import torch
from datasets import load_dataset
from tqdm import trange
from transformers import AutoModelForCausalLM, AutoTokenizer, get_linear_schedule_with_warmup

from questgym.agents import read_move, text_dataset

MODEL, ID = "HuggingFaceTB/SmolLM2-135M-Instruct", "questgym/DarkestCombatDuel-v0"
STEPS, POSITIONS, OUT = (*sys.argv[1:], *("150", "400", "duel-model")[len(sys.argv) - 1 :])
BATCH, RATE, SOFTNESS, REPLY_TOKENS = 8, 2e-4, 0.02, 16

torch.manual_seed(0)
tokenizer = AutoTokenizer.from_pretrained(MODEL, padding_side="left")
model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
with tempfile.TemporaryDirectory() as folder:
    data = load_dataset("json", data_files=text_dataset(ID, folder), cache_dir=folder).shuffle(seed=0)
    train, test = list(data["train"]), list(data["test"])[: int(POSITIONS)]
rules = tokenizer.apply_chat_template(train[0]["prompt"][:1], tokenize=False)
rules_ids = tokenizer([rules], return_tensors="pt").input_ids


def encode(rows: list[dict], replies: list[str]) -> tuple[torch.Tensor, torch.Tensor, Any]:
    """Token ids, their mask and a cache. The rules are most of every prompt, so the model reads them only once."""
    chats = [tokenizer.apply_chat_template(row["prompt"], tokenize=False, add_generation_prompt=True) for row in rows]
    texts = [chat.removeprefix(rules) + reply for chat, reply in zip(chats, replies, strict=True)]
    turns, shared = tokenizer(texts, padding=True, return_tensors="pt"), rules_ids.expand(len(rows), -1)
    cache = model.model(rules_ids, use_cache=True).cache
    cache.batch_repeat_interleave(len(rows))
    mask = torch.cat([torch.ones_like(shared), turns.attention_mask], 1)
    return torch.cat([shared, turns.input_ids], 1), mask, cache


def loss_of(rows: list[dict]) -> torch.Tensor:
    """The reply is a move's number, likelier as the move is worth more, and then it ends. Each has three moves."""
    values, own = torch.tensor([row["values"] for row in rows]), slice(rules_ids.shape[1], None)
    ids, mask, cache = encode(rows, [str(best + 1) for best in values.argmax(1).tolist()])
    positions = (mask.cumsum(1) - 1)[:, own]
    logits = model(ids[:, own], mask, position_ids=positions, cache=cache, logits_to_keep=2).logits
    first, then = logits.log_softmax(-1).unbind(1)
    numbers = tokenizer.convert_tokens_to_ids(["1", "2", "3"])
    return -((values / SOFTNESS).softmax(1) * first[:, numbers]).sum(1).mean() - then[:, tokenizer.eos_token_id].mean()


@torch.no_grad()
def models_moves() -> list[int | None]:
    moves = []
    for first in trange(0, len(test), 25, desc="Replying", leave=False):
        ids, mask, cache = encode(rows := test[first : first + 25], [""] * len(rows))
        said = model.generate(ids, attention_mask=mask, cache=cache, max_new_tokens=REPLY_TOKENS)
        replies = tokenizer.batch_decode(said[:, ids.shape[1] :], skip_special_tokens=True)
        moves += [read_move(reply, row["moves"]) for reply, row in zip(replies, rows, strict=True)]
    return moves


def report(name: str, moves: list[int | None] | None = None) -> None:
    """With no `moves`, each is as likely as another. A reply that names none wastes the turn."""
    got = [np.mean(row["values"]) for row in test]
    if moves:
        got = [row["wasted"] if move is None else row["values"][move] for row, move in zip(test, moves, strict=True)]
    regrets = np.array([max(row["values"]) for row in test]) - got
    wasted = f", with {moves.count(None) / len(test):.0%} of the turns wasted" if moves and None in moves else ""
    print(f"{name}: regret {regrets.mean():.4f} +/- {1.96 * regrets.std() / len(test) ** 0.5:.4f}{wasted}", flush=True)


report("random")
report("scripted", [row["baseline"] for row in test])
for move, name in enumerate(test[0]["moves"]):
    report(f"Always {name}", [move] * len(test))
report("Before", models_moves())

model.requires_grad_(False)
upper_half = model.model.layers[len(model.model.layers) // 2 :].requires_grad_(True)  # That saves a third of the time.
optimiser = torch.optim.AdamW(upper_half.parameters(), RATE, betas=(0.9, 0.95), fused=True)
schedule = get_linear_schedule_with_warmup(optimiser, 5, int(STEPS))
for step in (bar := trange(int(STEPS), desc="Training", leave=False)):
    loss = loss_of([train[(step * BATCH + i) % len(train)] for i in range(BATCH)])
    optimiser.zero_grad()
    loss.backward()
    torch.nn.utils.clip_grad_norm_(upper_half.parameters(), 1.0)
    optimiser.step()
    schedule.step()
    bar.set_postfix(loss=loss.item())
model.save_pretrained(OUT)
tokenizer.save_pretrained(OUT)
report("After", models_moves())
