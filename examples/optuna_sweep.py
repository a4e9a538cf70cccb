"""Tune PPO with Optuna, for the worst of three seeds. `questgym evaluate` takes the folder of all the trials.

Usage: python examples/optuna_sweep.py [TRIALS] [STEPS] [FOLDER]. It needs the dev extra.
"""

import sys
from pathlib import Path

import optuna

from questgym.agents import compare, evaluate
from questgym.train import load_run, train

ENV_ID = "questgym/DungeonEscapeDeadly-v0"


def main(trials: str = "12", steps: str = "7e5", folder: str = "runs/sweep") -> None:
    def objective(trial: optuna.Trial) -> float:
        settings = {
            "learning_rate": trial.suggest_float("learning_rate", 2e-3, 2e-2, log=True),
            "gae_lambda": trial.suggest_float("gae_lambda", 0.3, 0.95),
            "entropy": trial.suggest_float("entropy", 5e-3, 0.15, log=True),
            "barrier": trial.suggest_float("barrier", 2e-3, 0.05, log=True),
        }
        out = Path(folder, f"trial-{trial.number}")
        train(ENV_ID, steps=int(float(steps)), seed=trial.number, runs=3, settings=settings, out=out)
        return min(run.mean_return for run in evaluate(out, ENV_ID, episodes=2000, seed=1).runs)

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(objective, int(trials))
    best = load_run(Path(folder, f"trial-{study.best_trial.number}"))
    print(study.best_params)
    # The best trial's own score is flattered by having been picked, so score it again on other episodes.
    print(compare(["scripted", best.agent], ENV_ID, episodes=2000, seed=2))


if __name__ == "__main__":
    main(*sys.argv[1:])
