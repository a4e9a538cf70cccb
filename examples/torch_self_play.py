"""Self-play in the arena in one file of torch, on make_multi_vec. One network plays both seats, and learns from both.

It is PPO with a pull towards a fixed policy that mostly waits. Without that pull, self-play goes round in cycles.

Usage: python examples/torch_self_play.py [STEPS]
"""

import sys

import torch
from torch import Tensor, nn
from torch.distributions import Categorical

from questgym.agents import Agent, evaluate
from questgym.envs import make_multi_vec

ENV_ID = "questgym/CrashLoyal-v1"
GAMES, HORIZON, BATCH, RATE = 128, 64, 512, 2e-3
GAMMA, LAMBDA, CLIP, PULL = 0.997, 0.95, 0.2, 0.06
MAGNET = torch.tensor([7.0] + [0.0] * 90)  # The logits of the fixed policy. Action 0 waits.


def network(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, outputs))


def policy(obs: Tensor, mask: Tensor) -> Categorical:
    return Categorical(logits=(actor(obs) + MAGNET).masked_fill(mask == 0, -1e8), validate_args=False)


class Trained(Agent):
    def act(self, obs, mask, state=None):  # noqa: ANN001, ANN201
        return policy(torch.as_tensor(obs), torch.as_tensor(mask)).sample().numpy()


def report(when: str) -> None:
    result = evaluate(Trained(), ENV_ID, 200, opponent="scripted")
    print(f"{when}: mean return {result.mean_return:.3f}, and {result.win_rate:.0%} wins against scripted")


torch.manual_seed(0)
envs = make_multi_vec(ENV_ID, GAMES, shaping=3.0, shaping_discount=GAMMA)
features = envs.single_observation_space.shape[0]
actor, critic = network(features, len(MAGNET)), network(features, 1)
optimiser = torch.optim.Adam([*actor.parameters(), *critic.parameters()], RATE)
report("Before")

obs, info = envs.reset(seed=0)  # Every array is (games, seats, ...).
steps = int(sys.argv[1]) if len(sys.argv) > 1 else 5_000_000
for step in range(0, steps, GAMES * HORIZON):
    optimiser.param_groups[0]["lr"], rollout = RATE * (1 - step / steps), []
    with torch.no_grad():
        for _ in range(HORIZON):
            seen, mask = torch.as_tensor(obs), torch.as_tensor(info["action_mask"])
            action = (choices := policy(seen, mask)).sample()
            obs, reward, ended, _, info = envs.step(action.numpy())  # The arena never truncates a match.
            rollout.append((seen, mask, action, choices.log_prob(action), Tensor(reward), Tensor(~ended)))
        seen, masks, actions, log_probs, rewards, not_done = map(torch.stack, zip(*rollout, strict=True))
        values = critic(torch.cat([seen, torch.as_tensor(obs)[None]]))[..., 0]
        advantages, ahead = rewards + GAMMA * values[1:] * not_done - values[:-1], 0
        for t in reversed(range(HORIZON)):
            ahead = advantages[t] = advantages[t] + GAMMA * LAMBDA * ahead * not_done[t]
    data = [each.flatten(0, 2) for each in (seen, masks, actions, log_probs, advantages, advantages + values[:-1])]
    for rows in torch.randperm(len(data[0])).split(BATCH):
        seen, mask, action, old_log_probs, advantage, target = (each[rows] for each in data)
        choices, advantage = policy(seen, mask), (advantage - advantage.mean()) / (advantage.std() + 1e-8)
        ratio = (choices.log_prob(action) - old_log_probs).exp()
        gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
        distance = -choices.entropy() - choices.probs @ MAGNET  # The KL divergence from it, less a constant.
        loss = (0.5 * (critic(seen)[:, 0] - target) ** 2 - gain + PULL * distance).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()

report("After")
