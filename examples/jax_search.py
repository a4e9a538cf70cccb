"""Fair tree search with mctx. Each step of the search is on a redrawn copy, so it never sees the game's own luck.

Usage: python examples/jax_search.py [EPISODES]. It needs mctx. In place of a network, it plays on at random.
"""

import sys
from typing import Any

import jax
import jax.numpy as jnp
import mctx
from jax import Array

from questgym.envs import make_jax

EPISODES = int(sys.argv[1]) if len(sys.argv) > 1 else 100
TREES, SIMULATIONS = 8, 8

env = make_jax("questgym/DarkestCombatDuel-v0")


def logits_of(states: Any) -> Array:
    return jnp.where(states.action_mask, 0.0, -1e8)


def at_random(key: Array, states: Any) -> Array:
    return jax.random.categorical(key, logits_of(states))


def play_out(key: Array, states: Any, choose: Any) -> Array:
    """Each game's return from here. One that has ended stands still, and earns no more."""

    def step(carried: Any) -> Any:
        (key, own), states, returns = jax.random.split(carried[0]), *carried[1:]
        states = jax.vmap(env.step)(states, choose(own, states))
        return key, states, returns + states.reward

    start = key, states, jnp.zeros_like(states.reward)
    return jax.lax.while_loop(lambda it: ~(it[1].terminated | it[1].truncated).all(), step, start)[2]


def expand(params: None, key: Array, actions: Array, states: Any) -> tuple[mctx.RecurrentFnOutput, Any]:
    keys = jax.random.split(key, len(actions) + 1)
    states = jax.vmap(env.step)(jax.vmap(env.redraw)(states, keys[1:]), actions)
    goes_on, value = 1.0 - (states.terminated | states.truncated), play_out(keys[0], states, at_random)
    return mctx.RecurrentFnOutput(
        reward=states.reward, discount=goes_on, prior_logits=logits_of(states), value=value
    ), states


def search(key: Array, states: Any) -> Array:
    """A tree has one outcome for each action, so it takes the mean of several."""
    roots = jax.tree.map(lambda each: each.repeat(TREES, axis=0), states)
    root = mctx.RootFnOutput(prior_logits=logits_of(roots), value=jnp.zeros_like(roots.reward), embedding=roots)
    tree = mctx.gumbel_muzero_policy(None, key, root, expand, SIMULATIONS, 1 - roots.action_mask).search_tree.summary()
    totals, visits = (
        each.reshape(-1, TREES, each.shape[1]).sum(1) for each in (tree.qvalues * tree.visit_counts, tree.visit_counts)
    )
    return jnp.where(visits > 0, totals / visits, -jnp.inf).argmax(1)


starts = jax.vmap(env.init)(jnp.arange(EPISODES))
for name, choose in ("Before", at_random), ("After", search):
    returns = jax.jit(play_out, static_argnums=2)(jax.random.key(0), starts, choose)
    print(f"{name}: mean return {returns.mean():.3f}")
