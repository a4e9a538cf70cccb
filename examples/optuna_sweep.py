"""Tune PPO with Optuna. Each trial is a run folder, and `questgym evaluate` takes the folder of them all.

Usage: python examples/optuna_sweep.py [TRIALS] [STEPS] [FOLDER]. It needs the dev extra.
"""

import sys
from pathlib import Path

import optuna

from questgym.agents import compare, evaluate
from questgym.train import load_run, train

ENV_ID = "questgym/DungeonEscapeDeadly-v0"


def main(trials: str = "12", steps: str = "1e6", folder: str = "runs/sweep") -> None:
    def objective(trial: optuna.Trial) -> float:
        settings = {
            "learning_rate": trial.suggest_float("learning_rate", 5e-4, 2e-2, log=True),
            "gae_lambda": trial.suggest_float("gae_lambda", 0.3, 0.95),
            "entropy": trial.suggest_float("entropy", 1e-3, 3e-2, log=True),
        }
        run = train(ENV_ID, steps=int(float(steps)), settings=settings, out=Path(folder, f"trial-{trial.number}"))
        return evaluate(run.agent, ENV_ID, episodes=2000, seed=1).mean_return

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(objective, int(trials))
    best = load_run(Path(folder, f"trial-{study.best_trial.number}"))
    print(study.best_params)
    # The best trial's own score is flattered by having been picked, so score it again on other episodes.
    print(compare(["scripted", best.agent], ENV_ID, episodes=2000, seed=2))


if __name__ == "__main__":
    main(*sys.argv[1:])
