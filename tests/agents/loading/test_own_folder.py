"""Each bot runs its own modules and files, and everything in a folder of entries gets a row."""

import json
import pickle
import sys
from pathlib import Path
from types import ModuleType

import gymnasium as gym
import pytest

from questgym.agents import compare, evaluate, load_agent

DUEL, SMITE, STUN = "questgym/DarkestCombatDuel-v0", 0, 4
BOTS = {
    "at the top": "import utils\ndef act(obs, mask): return utils.MOVE",
    "at each move": "def act(obs, mask):\n    from utils import MOVE\n    return MOVE",
    "from a package": "from tools.moves import MOVE\ndef act(obs, mask): return MOVE",
    "by a path": "import sys; sys.path[:0] = [__file__[:-6] + 'tools']; import moves; act = lambda *_: moves.MOVE",
    "a file": "MOVE = int(open('move.txt').read())\ndef act(obs, mask): return MOVE",
    "a file by its ending": "def act(obs, mask, name='mo' + 've'): return int(open(f'{name}.txt').read())",
    "a static method": """
from questgym.agents import Agent
class Bot(Agent):
    @staticmethod
    def act(obs, mask, state=None):
        import utils
        return mask[..., 0] * 0 + utils.MOVE
""",
    "a class": """
import importlib, pathlib
from questgym.agents import Agent
class Bot(Agent):
    def reset(self, seeds):
        self.move = int(pathlib.Path("move.txt").read_text())
    def act(self, obs, mask, state=None):
        return mask[..., 0] * 0 + (importlib.import_module("utils").MOVE + self.move) // 2
""",
}


def hand_in(folder, move, code):
    files = {"utils.py": f"MOVE = {move}", "tools/__init__.py": "", "tools/moves.py": f"MOVE = {move}"}
    for name, text in (files | {"move.txt": str(move), "bot.py": code}).items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)
    return f"{folder}/bot.py"


def returns_of(move):
    return evaluate(lambda obs, mask: move, DUEL, 5).returns.tolist()


@pytest.fixture(autouse=True)
def crowded(tmp_path, monkeypatch):
    """The current folder has the same names, and the program has imported one of them."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    hand_in(".", 12, "")
    monkeypatch.setitem(sys.modules, "utils", ours := ModuleType("utils"))
    yield
    assert (sys.modules["utils"], "tools" in sys.modules, Path.cwd()) == (ours, False, tmp_path)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning", "ignore::ResourceWarning")
@pytest.mark.parametrize("code", BOTS.values(), ids=BOTS)
def test_two_bots_with_the_same_names_each_run_their_own(code):
    specs = hand_in("a", SMITE, code), hand_in("b", STUN, code)
    results = compare(specs, DUEL, 5).results.values()
    assert [each.returns.tolist() for each in results] == [returns_of(SMITE), returns_of(STUN)]
    env = gym.make(DUEL)
    (obs, info), agents = env.reset(seed=0), [load_agent(spec, env, seed=0) for spec in specs]
    assert [agent.act(obs, info["action_mask"]) for agent in agents * 2] == [SMITE, STUN] * 2


def test_a_bot_that_names_no_file_of_its_own_stays_in_the_current_folder():
    Path("shared.txt").write_text(str(STUN))
    spec = hand_in("a", SMITE, "import pathlib\ndef act(obs, mask): return int(pathlib.Path('shared.txt').read_text())")
    assert evaluate(spec, DUEL, 5).returns.tolist() == returns_of(STUN)


def test_a_package_that_the_program_can_import_too_is_loaded_once(monkeypatch):
    spec = hand_in(
        "a", SMITE, "import the_projects_own\ndef act(obs, mask): return the_projects_own.calls.append(1) or 0"
    )
    Path("a/src").mkdir()
    Path("a/src/the_projects_own.py").write_text("calls = []")
    monkeypatch.syspath_prepend(Path("a/src").absolute())
    assert evaluate(spec, DUEL, 2).lengths.sum() == len(sys.modules.pop("the_projects_own").calls)


def test_an_entry_with_a_librarys_name_shadows_nothing():
    spec = hand_in("a", STUN, "import random, rich\nrandom.seed, rich.print\n" + BOTS["at the top"])
    for name in ("random", "rich"):
        Path("a", f"{name}.py").write_text("def act(obs, mask): return 0")
    assert evaluate(spec, DUEL, 5).returns.tolist() == returns_of(STUN)


def test_an_environment_with_such_an_opponent_can_be_pickled():
    spec = hand_in("a", SMITE, "from utils import act")
    Path("a/utils.py").write_text("def act(obs, mask): return 0")
    env = gym.make(DUEL, opponent=spec)
    env.reset(seed=0)
    assert pickle.loads(pickle.dumps(env)).step(0)[1] == env.step(0)[1]


@pytest.mark.parametrize("name", ["tournament", "solve"])
def test_all_that_was_handed_in_gets_a_row_or_a_reason(command, name):
    hand_in("entries/erin", STUN, BOTS["at the top"])
    hand_in("entries/kim", SMITE, BOTS["a file"])
    files = {
        "jo.ipynb": "{}",
        "sam.py.txt": "def act",
        "README.md": "",
        "lee/a.py": "",
        "lee/b.py": "",
        "table.txt": "0",
    }
    files |= {"max/mine.py": "from aid import act", "max/aid.py": "def act(obs, mask): return 0"}
    for path, text in (files | {"al.py": "def act(obs, mask, table='table.txt', rival='erin'): return 0"}).items():
        Path("entries", path).parent.mkdir(exist_ok=True)
        Path("entries", path).write_text(text)
    status, out, _ = command(name, DUEL, "entries", "--json", "a.json", *["--episodes", 3] * (name != "solve"))
    rows = {each["agent"]: each["out"] for each in json.loads(Path("a.json").read_text())["results"]}
    assert (status, sorted(rows)) == (0, ["al", "erin", "jo", "kim", "lee", "max", "sam.py"])
    assert [each for each in sorted(rows) if rows[each]] == ["jo", "lee", "sam.py"]
    assert "jo.ipynb is a notebook; put its bot in a .py file" in out
    assert "no one bot such as bot.py" in rows["lee"]
