"""PPO with action masks in JAX. As in PureJaxRL, the whole of training is one compiled function.

Usage: python examples/jax_ppo.py [STEPS]. It needs optax.
"""

import sys
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import optax
from jax import Array

from questgym.agents import evaluate
from questgym.envs import make_jax

ENV_ID = "questgym/DungeonEscapeDeadly-v0"
GAMES, HORIZON, MINIBATCHES = 1024, 16, 16
GAMMA, LAMBDA, CLIP, ENTROPY = 0.995, 0.8, 0.2, 0.01
UPDATES = -(-(int(sys.argv[1]) if len(sys.argv) > 1 else 5_000_000) // (GAMES * HORIZON))

env = make_jax(ENV_ID, autoreset=True)
optimiser = optax.adam(optax.linear_schedule(4e-3, 0, UPDATES * MINIBATCHES))


def new_layers(key: Array, outputs: int) -> list[tuple[Array, Array]]:
    shapes = list(pairwise([len(env.feature_names), 64, 64, outputs]))
    gains = zip(jax.random.split(key, 3), (2**0.5, 2**0.5, 0.01), shapes, strict=True)
    return [(jax.nn.initializers.orthogonal(gain)(key, shape), jnp.zeros(shape[1])) for key, gain, shape in gains]


def forward(layers: list[tuple[Array, Array]], x: Array) -> Array:
    for weight, bias in layers[:-1]:
        x = jax.nn.relu(x @ weight + bias)
    return x @ layers[-1][0] + layers[-1][1]


def predict(weights: Any, obs: Array, mask: Array) -> tuple[Array, Array]:
    """Each action's log probability, and the value."""
    logits = jnp.where(mask, forward(weights["actor"], obs), -1e8)
    return jax.nn.log_softmax(logits), forward(weights["critic"], obs)[..., 0]


def loss_of(weights: Any, obs: Array, mask: Array, action: Array, old: Array, advantage: Array, target: Array) -> Array:
    log_probs, value = predict(weights, obs, mask)
    ratio = jnp.exp(log_probs[jnp.arange(len(action)), action] - old)
    advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
    gain = jnp.minimum(ratio * advantage, ratio.clip(1 - CLIP, 1 + CLIP) * advantage)
    return (-gain + (value - target) ** 2 + ENTROPY * (jnp.exp(log_probs) * log_probs).sum(1)).mean()


def update(carried: Any, key: Array) -> tuple[Any, None]:
    weights, moments, state = carried

    def play(state: Any, key: Array) -> Any:
        log_probs, value = predict(weights, state.observation, state.action_mask)
        after = jax.vmap(env.step)(state, action := jax.random.categorical(key, log_probs))
        taken = state.observation, state.action_mask, action, log_probs[jnp.arange(GAMES), action]
        return after, (taken, (value, after.reward, after.terminated | after.truncated))

    def look_back(later: Array, step: Any) -> tuple[Array, Array]:
        value, reward, ended = step
        advantage = reward + GAMMA * ~ended * later - value
        return value + LAMBDA * advantage, advantage

    def descend(carried: Any, minibatch: Any) -> tuple[Any, None]:
        changes, moments = optimiser.update(jax.grad(loss_of)(carried[0], *minibatch), carried[1])
        return (optax.apply_updates(carried[0], changes), moments), None

    keys = jax.random.split(key, HORIZON + 1)
    state, (taken, outcomes) = jax.lax.scan(play, state, keys[1:])
    last_value = predict(weights, state.observation, state.action_mask)[1]
    advantages = jax.lax.scan(look_back, last_value, outcomes, reverse=True)[1]
    order = jax.random.permutation(keys[0], GAMES * HORIZON).reshape(MINIBATCHES, -1)
    minibatches = [each.reshape(-1, *each.shape[2:])[order] for each in (*taken, advantages, advantages + outcomes[0])]
    return (*jax.lax.scan(descend, (weights, moments), minibatches)[0], state), None


@jax.jit
def train(weights: Any, key: Array) -> Any:
    first, rest = jax.random.split(key)
    state = jax.vmap(env.init)(jax.random.split(first, GAMES))
    return jax.lax.scan(update, (weights, optimiser.init(weights), state), jax.random.split(rest, UPDATES))[0][0]


def score(weights: Any) -> float:
    choose = jax.jit(lambda obs, mask: predict(weights, obs, mask)[0].argmax())
    return evaluate(lambda obs, mask: int(choose(obs, mask)), ENV_ID, 200).mean_return


keys = jax.random.split(jax.random.key(0), 3)
weights = {"actor": new_layers(keys[0], len(env.action_names)), "critic": new_layers(keys[1], 1)}
print(f"Before: mean return {score(weights):.3f}")
print(f"After: mean return {score(train(weights, keys[2])):.3f}")
