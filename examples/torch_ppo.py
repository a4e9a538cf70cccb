"""PPO with action masks in one file of torch, on gym.make_vec.

Usage: python examples/torch_ppo.py [STEPS]
"""

import sys

import gymnasium as gym
import torch
from torch import Tensor, nn
from torch.distributions import Categorical

from questgym.agents import Agent, evaluate

ENV_ID = "questgym/DarkestCombatChampion-v0"
GAMES, HORIZON, BATCH, EPOCHS = 256, 32, 1024, 2
GAMMA, LAMBDA, CLIP, ENTROPY = 0.99, 0.7, 0.2, 0.01


def network(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, outputs))


def policy(obs: Tensor, mask: Tensor) -> Categorical:
    return Categorical(logits=actor(obs).masked_fill(mask == 0, -1e8), validate_args=False)


class Trained(Agent):
    def act(self, obs, mask, state=None):  # noqa: ANN001, ANN201
        return policy(torch.as_tensor(obs), torch.as_tensor(mask)).mode.numpy()


torch.manual_seed(0)
envs = gym.make_vec(ENV_ID, GAMES, shaping=1.0, shaping_discount=GAMMA)
features = envs.single_observation_space.shape[0]
actor, critic = network(features, envs.single_action_space.n), network(features, 1)
optimiser = torch.optim.Adam([*actor.parameters(), *critic.parameters()], 2e-3)
print(f"Before: mean return {evaluate(Trained(), ENV_ID, 500).mean_return:.3f}")

obs, info = envs.reset(seed=0)
ended = torch.zeros(GAMES, dtype=torch.bool)
for _ in range(0, int(sys.argv[1]) if len(sys.argv) > 1 else 500_000, GAMES * HORIZON):
    rollout = []
    with torch.no_grad():
        for _ in range(HORIZON):
            seen, mask = torch.as_tensor(obs), torch.as_tensor(info["action_mask"])
            action = (choices := policy(seen, mask)).sample()
            obs, *outcome, info = envs.step(action.numpy())
            reward, terminated, truncated = map(torch.as_tensor, outcome)
            # After an episode's end, the next step only resets the game. It is not learned from.
            is_real, ended = ~ended, terminated | truncated  # The limit on rounds is part of the score: no bootstrap.
            rollout.append((seen, mask, action, choices.log_prob(action), reward.float(), ended, is_real))
        seen, masks, actions, log_probs, rewards, done, real = map(torch.stack, zip(*rollout, strict=True))
        values = critic(torch.cat([seen, torch.as_tensor(obs)[None]]))[..., 0]
        advantages, ahead = rewards + GAMMA * values[1:] * ~done - values[:-1], 0
        for t in reversed(range(HORIZON)):
            ahead = advantages[t] = (advantages[t] + GAMMA * LAMBDA * ahead) * real[t]
    data = [each[real] for each in (seen, masks, actions, log_probs, advantages, advantages + values[:-1])]
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(data[0])).chunk(GAMES * HORIZON // BATCH):
            seen, mask, action, old_log_probs, advantage, target = (each[rows] for each in data)
            choices, advantage = policy(seen, mask), (advantage - advantage.mean()) / (advantage.std() + 1e-8)
            ratio = (choices.log_prob(action) - old_log_probs).exp()
            gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
            loss = (0.5 * (critic(seen)[:, 0] - target) ** 2 - gain - ENTROPY * choices.entropy()).mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()

print(f"After: mean return {evaluate(Trained(), ENV_ID, 500).mean_return:.3f}")
