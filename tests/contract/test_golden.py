"""An id's behaviour is held by playthroughs. After a deliberate change, run pytest with --update-golden."""

import json

import pytest

from helpers import IDS, TESTS, run_python
from playthrough import playthrough
from questgym.envs.core.registry import REGISTRY

SEED = 7
PLAYS = [(each, agent) for each in IDS if each.startswith("questgym/") for agent in REGISTRY[each].game.policies]


def golden_file(env_id, agent):
    return TESTS / "golden" / f"{env_id.partition('/')[2]}-{agent}.txt"


@pytest.mark.parametrize(("env_id", "agent"), PLAYS)
def test_compiled(env_id, agent, request):
    text = playthrough(env_id, agent, SEED)
    if request.config.getoption("--update-golden"):
        golden_file(env_id, agent).write_text(text, encoding="utf-8")
    assert text == golden_file(env_id, agent).read_text(encoding="utf-8")


@pytest.mark.parametrize("game", sorted({REGISTRY[env_id].name for env_id, _ in PLAYS}))
def test_uncompiled(game):
    """As far as their first 60 steps."""
    plays = [play for play in PLAYS if REGISTRY[play[0]].name == game and play[1] in ("random", "scripted")]
    code = f"import json, playthrough as p; print(json.dumps([p.playthrough(*play, {SEED}, 120) for play in {plays}]))"
    for play, text in zip(plays, json.loads(run_python(code, NUMBA_DISABLE_JIT=1).stdout), strict=True):
        assert golden_file(*play).read_text(encoding="utf-8").startswith(text)
