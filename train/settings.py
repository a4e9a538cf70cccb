"""How each learner is set, and its defaults. The training page says what each setting means."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from ..agents.network import Network
from ..envs.core.errors import QuestGymError
from ..envs.core.limits import MAX_SHAPING
from ..envs.core.scenario.content import AsKey, Between, Content, as_table, content
from ..envs.core.scenario.loading import tidy_table, validate

Share = Annotated[float, Between(0, 1)]
Layers = Annotated[tuple[Annotated[int, Between(1, 4096)], ...], Field(min_length=1, max_length=8)]
Validations = Annotated[int, Between(0, 1000)]
Episodes = Annotated[int, Between(1, 10**6)]
Threads = Annotated[int, Between(1, 256)]


@content
class PPOSettings(Content):
    games: Annotated[int, Between(2, 65_536)] = 512
    steps_per_update: Annotated[int, Between(1, 4096)] = 32
    batch_size: Annotated[int, Between(2, 2**20)] = 1024
    learning_rate: Annotated[float, Between(0, 0.1)] = 2e-3
    pool_size: Annotated[int, Between(1, 64)] = 6
    updates_per_version: Annotated[int, Between(1, 10**6)] = 10
    styles: Annotated[float, Between(0, 20)] = 0.0
    sample_games: Annotated[int, Between(2, 4096)] = 128
    validations: Validations = 8
    validation_episodes: Episodes = 500
    threads: Threads = 1
    epochs: Annotated[int, Between(1, 100)] = 2
    gamma: Share = 0.99
    gae_lambda: Share = 0.9
    entropy: Share = 0.01
    clip_range: Annotated[float, Between(0.001, 10)] = 0.2
    vf_coef: Annotated[float, Between(0, 100)] = 0.5
    max_grad_norm: Annotated[float, Between(0.001, 10**6)] = 0.5
    shaping: Annotated[float, Between(0, MAX_SHAPING)] = 0.0
    win_bonus: Annotated[float, Between(0, 100)] = 0.0
    idle_logit: Annotated[float, Between(-20, 20)] = 0.0
    hidden_layers: Layers = (64, 64)
    thing_width: Annotated[int, Between(0, 1024)] = 0
    scorer_width: Annotated[int, Between(1, 1024)] = 32

    def changed(self, changes: Mapping[str, Any], label: str) -> Self:
        settings: Self = validate(type(self), as_table(self) | tidy_table(changes, label), label)
        return settings

    def shaped_like(self, network: Network) -> Self:
        """For a run that starts from those weights."""
        if network.memory and not hasattr(self, "memory"):
            raise QuestGymError("only the native learner can start from a network with a memory")
        shape = {"hidden_layers": [len(layer.weight) for layer in network.layers[:-1]], "thing_width": 0}
        if network.scorer:
            shape |= {"thing_width": len(network.encoders[0].layer.weight), "scorer_width": len(network.scorer.weight)}
        return self.changed(shape, "--start")


@content
class SoapSettings(PPOSettings):
    """Of the torch learner, and most of the native one's."""

    inputs: Annotated[Literal["all", "varying", "independent"], AsKey] = "all"
    barrier: Share = 0.005
    entropy_decay: Share = 1.0
    weight_decay: Share = 0.0
    magnet: Share = 0.0
    validations: Validations = 3
    validation_episodes: Episodes = 1000
    threads: Threads = 2

    @model_validator(mode="after")
    def _reads_all(self) -> Self:
        if self.thing_width and self.inputs != "all":
            raise ValueError("a network with a thing_width reads all its inputs, so leave inputs at all")
        return self

    def changed(self, changes: Mapping[str, Any], label: str) -> Self:
        changes = tidy_table(changes, label)
        return super().changed(({"inputs": "all"} if changes.get("thing_width") else {}) | changes, label)

    def shaped_like(self, network: Network) -> Self:
        return super().shaped_like(network).changed({"inputs": "all"}, "--start")


@content
class NativeSettings(SoapSettings):
    memory: Annotated[int, Between(0, 1024)] = 0
    self_play: Share = 0.0
    opening_steps: Annotated[int, Between(0, 10**6)] = 0
    margin: Share = 0.0
    thinning: Annotated[float, Between(0, 0.99)] = 0.0

    @model_validator(mode="after")
    def _remembers_all(self) -> Self:
        if self.thinning and self.memory:
            raise ValueError("a network with a memory learns from every step in order, so leave thinning at 0")
        return self

    def changed(self, changes: Mapping[str, Any], label: str) -> Self:
        changes = tidy_table(changes, label)
        return super().changed(({"thinning": 0} if changes.get("memory") else {}) | changes, label)

    def shaped_like(self, network: Network) -> Self:
        return super().shaped_like(network).changed({"memory": network.memory_width}, "--start")
