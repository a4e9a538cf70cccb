"""TRL's GRPO on whole episodes of the training puzzles, which the model plays by calling a tool.

Usage: python examples/trl_grpo_episodes.py [STEPS] [MODEL] [MODEL_FOLDER]. It needs trl, a model that can call tools,
and a GPU for more than a few steps.
"""

import sys
from typing import Any

import torch
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from questgym.agents import make_text

DEFAULTS = "500", "Qwen/Qwen3-0.6B", "episodes-grpo"
STEPS, MODEL, OUT = (*sys.argv[1:], *DEFAULTS[len(sys.argv) - 1 :])
UNFINISHED = 2.5  # More than any play could go on to lose, so that it never pays to stop.


class Puzzle:
    def __init__(self) -> None:
        self.env = make_text("questgym/DarkestCombatPuzzles-v0", graded=True, retries=0)

    def reset(self, seed: int, **_: Any) -> str:
        """All of a group get one row of the dataset, and so one puzzle with the same dice."""
        turn, self.regret, self.is_over = self.env.reset(seed=seed)[0], 0.0, False
        return f"{self.env.instructions}\n\n{turn}"

    def play(self, move: str) -> str:
        """Play a move.

        Args:
            move: Its number or its name.

        Returns:
            What happened, and the next turn.
        """
        if self.is_over:
            return "The battle is over."
        turn, _, terminated, truncated, info = self.env.step(str(move))
        self.regret, self.is_over = self.regret + info["regret"], terminated or truncated
        return turn

    def get_reward(self) -> float:
        """On average it is the return less the optimum, but it has far less luck in it."""
        return -self.regret - (0 if self.is_over else UNFINISHED)


has_gpu = torch.cuda.is_available()
group = 8 if has_gpu else 4
settings = GRPOConfig(
    OUT,
    max_steps=int(STEPS),
    learning_rate=1e-5,
    num_generations=group,
    per_device_train_batch_size=2 if has_gpu else 1,
    gradient_accumulation_steps=group,
    max_completion_length=7000,  # Of a whole episode, with the game's side of it.
    generation_kwargs={"max_new_tokens": 64},
    max_tool_calling_iterations=32,
    chat_template_kwargs={"enable_thinking": False},
    scale_rewards="batch",
    use_cpu=not has_gpu,
    bf16=has_gpu and torch.cuda.is_bf16_supported(),
    logging_steps=1,
    report_to="none",
)
prompt = [{"role": "user", "content": "Make each move by calling play, until the battle is over.\n\n"}]
starts = Dataset.from_list([{"prompt": prompt, "seed": seed} for seed in range(2 * int(STEPS))])
trainer = GRPOTrainer(MODEL, args=settings, train_dataset=starts, environment_factory=Puzzle)
trainer.train()
trainer.save_model()
