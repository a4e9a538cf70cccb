"""TRL's GRPO on positions of the training puzzles. The reward for each reply is its exact regret, negated.

Usage: python examples/trl_grpo.py [STEPS] [MODEL] [MODEL_FOLDER]. It needs trl, and a GPU for more than a few steps.
"""

import sys
import tempfile

import torch
from datasets import load_dataset
from trl import GRPOConfig, GRPOTrainer

from questgym.agents import text_dataset, text_reward

DEFAULTS = "500", "HuggingFaceTB/SmolLM2-135M-Instruct", "puzzles-grpo"
STEPS, MODEL, OUT = (*sys.argv[1:], *DEFAULTS[len(sys.argv) - 1 :])
has_gpu = torch.cuda.is_available()
group = 8 if has_gpu else 2
settings = GRPOConfig(
    OUT,
    max_steps=int(STEPS),
    learning_rate=1e-5,
    num_generations=group,
    per_device_train_batch_size=group,
    gradient_accumulation_steps=4 if has_gpu else 1,
    max_completion_length=16,
    scale_rewards="batch",  # Within a group, a slip that hardly matters would count as much as a blunder.
    use_cpu=not has_gpu,
    bf16=has_gpu and torch.cuda.is_bf16_supported(),
    logging_steps=1,
    report_to="none",
)
with tempfile.TemporaryDirectory() as folder:
    files = text_dataset("questgym/DarkestCombatPuzzles-v0", folder, episodes=min(10 * int(STEPS), 2000))
    positions = load_dataset("json", data_files=files["train"], split="train", cache_dir=folder, keep_in_memory=True)
trainer = GRPOTrainer(MODEL, text_reward, settings, positions)
trainer.train()
trainer.save_model()
