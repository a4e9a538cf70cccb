"""An id's behaviour is held by playthroughs. After a deliberate change, run pytest with --update-golden."""

import pytest

from helpers import IDS, TESTS, run_python
from playthrough import playthrough
from questgym.envs.registry import REGISTRY

SEED = 7
PLAYS = [(each, agent) for each in IDS if each.startswith("questgym/") for agent in REGISTRY[each].game.policies]
SLOW = [("questgym/CrashLoyal-v0", "scripted"), ("questgym/CrashLoyal-v1", "random")]


def golden_file(env_id, agent):
    return TESTS / "golden" / f"{env_id.partition('/')[2]}-{agent}.txt"


@pytest.mark.parametrize(("env_id", "agent"), PLAYS)
def test_compiled(env_id, agent, request):
    text = playthrough(env_id, agent, SEED)
    if request.config.getoption("--update-golden"):
        golden_file(env_id, agent).write_text(text, encoding="utf-8")
    assert text == golden_file(env_id, agent).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("env_id", "agent"), [play for play in PLAYS if play[1] in ("random", "scripted") and play not in SLOW]
)
def test_uncompiled(env_id, agent):
    code = f"import playthrough; print(playthrough.playthrough({env_id!r}, {agent!r}, {SEED}), end='')"
    assert run_python(code, NUMBA_DISABLE_JIT=1).stdout == golden_file(env_id, agent).read_text(encoding="utf-8")
