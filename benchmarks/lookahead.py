"""Train a network to win a turn-based game, by trying every legal action on a copy of the game at each move.

A critic gives the chance of winning from the position just after an action, before the opponent replies. The actor is
fitted to those chances. So each move teaches it about all its actions, with none of the opponent's luck mixed in, where
PPO learns about one. The copies serve only in training: the result is a plain network that reads the observation.

Usage: python benchmarks/lookahead.py ID STEPS FOLDER
"""

import argparse
import shlex
import sys
import time
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from dense import Inputs
from questgym.agents import evaluate
from questgym.agents.evaluation.episodes import open_batch
from questgym.agents.loading import runs
from questgym.agents.network import Network
from questgym.agents.weights import save_weights
from questgym.envs.core.batch.batch import Batch
from questgym.envs.core.batch.kernels import Command
from questgym.envs.core.batch.seeds import expand_seed
from questgym.envs.core.errors import QuestGymError
from questgym.envs.core.files import user_path
from questgym.envs.registry import find
from questgym.scripts.options import whole_number
from questgym.scripts.paths import claim_run_folder
from questgym.train.run_folder import curve_point, write_curve, write_record

SEED, VALIDATION_SEED = 2, 3  # The manual scores agents from seeds 0 and 1.
_FORBIDDEN = -1e9
_SAMPLE_MOVES = 128


@dataclass(frozen=True)
class LookaheadSettings:
    games: int = 512
    steps_per_update: int = 32
    batch_size: int = 1024
    actor_layers: tuple[int, ...] = (192, 128)
    critic_layers: tuple[int, ...] = (128, 32)
    learning_rate: float = 2e-3
    """At the start. It falls in a straight line to nothing."""
    averaging: float = 0.05
    """How far the networks that play move towards those that learn, at each update."""
    discount: float = 0.9997
    """A win is worth this much less for each move, so that nothing is gained by stalling."""
    td_lambda: float = 0.6
    most_straying: float = 0.06
    """Each game plays a share of its moves at random, from none up to this."""
    temperature: float = 0.002
    """The difference in the chance of winning that is worth one logit."""
    attention_floor: float = 0.02
    """The share of the actor's loss that is spread over all legal actions, so that it never writes one off."""
    validation_episodes: int = 20_000


SETTINGS = LookaheadSettings()


class Games:
    """A batch in which each game begins again when it ends, with a copy of a game for each of its legal actions."""

    def __init__(self, env_id: str, size: int) -> None:
        self.batch = batch = open_batch(env_id, size)
        self._copies = Batch(batch.source, batch.scenario, batch.mask.size)  # With no opponent, so nobody replies.
        self._ahead = np.empty((self._copies.size, len(batch.game.features)), np.float32)
        self.seen, self.finished = batch.begin(expand_seed(SEED, size)), []

    def look_ahead(self) -> tuple[np.ndarray, np.ndarray]:
        """The observations and the reports after each legal action, game by game. A copy has its game's own dice."""
        batch, copies = self.batch, self._copies
        rows, actions = np.nonzero(batch.mask)
        commands, count = copies.commands(Command.LEAVE), len(rows)
        commands[:count] = actions
        copies.branch(batch, 0, rows)
        return copies.run(0, commands, self._ahead)[:count], copies.reports[0][:count]

    def play(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns where a game has ended, and where it is won."""
        step = self.batch.step(actions, self.seen)
        self.finished.append(step.final_reports)
        return step.ended, step.columns.success


class Move(NamedTuple):
    """In each game. `chances` holds the critic's verdict on each legal action."""

    before: torch.Tensor
    legal: torch.Tensor
    chances: torch.Tensor
    after: torch.Tensor
    played_chance: torch.Tensor
    favourite_chance: torch.Tensor
    ended: torch.Tensor
    won: torch.Tensor


def critic_targets(moves: Move, discount: float, td_lambda: float) -> torch.Tensor:
    """TD(lambda) returns as if the actor had never strayed: each goes on from its favourite action."""
    targets = torch.where(moves.ended, moves.won, moves.played_chance)
    for i in reversed(range(len(targets) - 1)):
        later = moves.favourite_chance[i + 1] + td_lambda * (targets[i + 1] - moves.played_chance[i + 1])
        targets[i] = torch.where(moves.ended[i], targets[i], discount * later)
    return targets


def actor_loss(logits: torch.Tensor, legal: torch.Tensor, chances: torch.Tensor) -> torch.Tensor:
    """The spread of the errors, mostly among the likely actions. Only differences between logits matter."""
    floor, errors = SETTINGS.attention_floor, logits - chances / SETTINGS.temperature
    odds = logits.detach().masked_fill(~legal, _FORBIDDEN).softmax(dim=1)
    weights = (1 - floor) * odds + floor * legal / legal.sum(dim=1, keepdim=True)
    return (weights * (errors - (weights * errors.detach()).sum(dim=1, keepdim=True)) ** 2).sum(dim=1).mean()


class Learner:
    def __init__(self, games: Games) -> None:
        self._games, self._dice = games, np.random.default_rng(SEED)
        self._inputs = Inputs(np.concatenate(list(self._sample())))
        actor = self._inputs.network([*SETTINGS.actor_layers, len(games.batch.game.action_names)])
        self._learning = nn.ModuleList([actor, self._inputs.network([*SETTINGS.critic_layers, 1])])
        self._playing = deepcopy(self._learning).requires_grad_(False)
        self._optimizer = torch.optim.Adam(self._learning.parameters(), betas=(0.9, 0.99), fused=True)
        self._updates = 0

    def _random_actions(self) -> np.ndarray:
        mask = self._games.batch.mask
        return (self._dice.random(mask.shape) + mask).argmax(axis=1)

    def _sample(self) -> Iterable[np.ndarray]:
        for move in range(_SAMPLE_MOVES):
            if move % 8 == 0:
                yield self._games.look_ahead()[0].copy()
            self._games.play(self._random_actions())
        self._games.finished.clear()

    def _move(self) -> Move:
        games, (actor, critic) = self._games, self._playing
        before, legal = self._inputs(games.seen), torch.from_numpy(games.batch.mask != 0)
        favourites, rows = actor(before).masked_fill_(~legal, _FORBIDDEN).argmax(dim=1), torch.arange(len(legal))
        strays = self._dice.random(len(rows)) < np.linspace(0, SETTINGS.most_straying, len(rows))
        played = np.where(strays, self._random_actions(), favourites.numpy())

        seen, reports = games.look_ahead()
        afters, decided = self._inputs(seen), reports["terminated"] | reports["truncated"]
        verdicts = np.where(decided, reports["success"], critic(afters)[:, 0].sigmoid_().numpy())
        chances = torch.zeros(legal.shape).masked_scatter_(legal, torch.from_numpy(verdicts))
        after = afters[legal.flatten().cumsum(0).view(legal.shape)[rows, played] - 1]
        endings = map(torch.from_numpy, games.play(played))
        return Move(before, legal, chances, after, chances[rows, played], chances[rows, favourites], *endings)

    def update(self, learning_rate: float) -> None:
        moves = Move(*map(torch.stack, zip(*(self._move() for _ in range(SETTINGS.steps_per_update)), strict=True)))
        targets = critic_targets(moves, SETTINGS.discount, SETTINGS.td_lambda)
        (actor, critic), self._optimizer.param_groups[0]["lr"] = self._learning, learning_rate
        for rows in torch.randperm(targets.numel()).split(SETTINGS.batch_size):
            parts = moves.before, moves.legal, moves.chances, moves.after, targets
            before, legal, chances, after, wanted = (part.flatten(0, 1).index_select(0, rows) for part in parts)
            critic_loss = nn.functional.binary_cross_entropy_with_logits(critic(after)[:, 0], wanted)
            self._optimizer.zero_grad()
            (actor_loss(actor(before), legal, chances) + critic_loss).backward()
            self._optimizer.step()
        self._updates += 1
        for playing, learning in zip(self._playing.parameters(), self._learning.parameters(), strict=True):
            playing.lerp_(learning.detach(), max(SETTINGS.averaging, 0.99**self._updates))

    def network(self) -> Network:
        return Network(self._inputs.tensors(self._playing[0]))


def train(env_id: str, steps: int, folder: Path) -> None:
    """The last weights are kept, so no episode plays any part in choosing them."""
    torch.manual_seed(SEED)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # The odds of bad actions are tiny, and such numbers are very slow.
    games, started, curve = Games(env_id, SETTINGS.games), time.perf_counter(), []
    learner, stride = Learner(games), SETTINGS.games * SETTINGS.steps_per_update
    for done in range(0, steps, stride):
        learner.update(SETTINGS.learning_rate * (1 - done / steps))
        curve.append(curve_point(done + stride, time.perf_counter() - started, np.concatenate(games.finished)))
        games.finished.clear()
    save_weights(folder / runs.BEST, games.batch.game, learner.network())
    print(result := evaluate(folder / runs.BEST, env_id, SETTINGS.validation_episodes, VALIDATION_SEED))
    curve[-1] = curve[-1]._replace(validation_return=result.mean_return, validation_win_rate=result.win_rate)
    write_curve(folder, curve)
    command = shlex.join(["python", "benchmarks/lookahead.py", env_id, str(steps), "runs/lookahead"])
    record = {"command": command, "env": env_id, "seed": SEED, "steps": steps, "algorithm": "lookahead"}
    write_record(folder, record | {"settings": asdict(SETTINGS)}, games.batch.scenario)


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("id", help="such as questgym/DarkestCombatChampion-v0")
    parser.add_argument("steps", type=whole_number(1))
    parser.add_argument("folder", type=user_path, help="a new or empty one")
    options = parser.parse_args(arguments)
    try:
        entry = find(options.id)
        if "parallel" in entry.pettingzoo_apis:
            raise QuestGymError(f"{entry.game.title} is not played in turns, so an action alone leads nowhere")
        train(entry.id, options.steps, claim_run_folder(options.folder, entry.name))
    except QuestGymError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(sys.argv[1:])
