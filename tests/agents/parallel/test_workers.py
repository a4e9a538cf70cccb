"""`--jobs` and `--ray` give what one process gives."""

import os
import shlex
import shutil
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from unittest.mock import Mock

import pytest

from helpers import TESTS, python_environment
from questgym.agents import load_agent
from questgym.agents.parallel.bundles import pack
from questgym.agents.parallel.cluster import Cluster
from questgym.agents.parallel.workers import Processes
from questgym.envs.core.compile.cache import cache_root
from questgym.envs.core.registry import find

BOT = """
import os, pathlib, random, time
from helper import legal

pathlib.Path(os.environ["WITNESS"], str(os.getpid())).write_text(__file__)
ONE_IN = int(pathlib.Path(__file__).with_name("odds.txt").read_text())

def act(obs, mask):
    return random.choice(legal(mask)) if random.randrange(ONE_IN) else legal(mask)[0]
"""
# Ray is free to give every job to the head. So there the bot holds the only CPU until the other node has taken one.
STALLS_ON_THE_DOOMED_NODE = """
import os, pathlib, time

def act(obs, mask):
    if "DOOMED" in os.environ:
        pathlib.Path(os.environ["DOOMED_AT_WORK"]).touch()
        time.sleep(600)
    while "DOOMED_AT_WORK" in os.environ and not os.path.exists(os.environ["DOOMED_AT_WORK"]):
        time.sleep(0.05)
    return int(mask.argmax())
"""
SMALL = "--ppo games=16 --ppo batch_size=128 --ppo validation_episodes=8 --ppo validations=1"
EVALUATE = (
    "evaluate combat random bots/bot.py run-1 --scenario mine.toml --opponent run-1 --episodes 300 --json {}.json"
)
# Opens a namespace that has only loopback, if this system lets us.
ISOLATED = ["unshare", "-rn", sys.executable, "-c"]
RAISE_LOOPBACK = """
import fcntl, os, socket, struct, sys
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 0x41))
os.execv(sys.argv[1], sys.argv[1:])
"""


@pytest.fixture
def desk(command, tmp_path, monkeypatch):
    """A user's folder, with a bot that has files beside it, a run and a scenario."""
    folder = tmp_path / "driver"
    (folder / "bots").mkdir(parents=True)
    (tmp_path / "witness").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("WITNESS", str(tmp_path / "witness"))
    monkeypatch.setattr("sys.path", list(sys.path))
    Path("bots/bot.py").write_text(BOT)
    Path("bots/odds.txt").write_text("3")
    Path("bots/helper.py").write_text("def legal(mask):\n    return mask.nonzero()[0].tolist()")
    for name in ("secret.txt", "bot.env", "local_settings.py"):
        Path("bots", name).write_text("KEY = 1")
    Path("mine.toml").write_text('extends = "champion"\nmax_rounds = 4')
    shutil.copytree(TESTS / "samples" / "run-1", "run-1")
    return folder


def test_evaluate_in_processes(command, desk):
    assert command(*shlex.split(EVALUATE.format("here")))[0] == 0
    assert command(*shlex.split(EVALUATE.format("there")), "--jobs", 2)[0] == 0
    assert Path("there.json").read_text() == Path("here.json").read_text()


@pytest.mark.parametrize(
    ("code", "cause"), [("1 // 0", "bad.py, line 3: ZeroDivision"), ("os._exit(1)", "process died")]
)
def test_a_bot_that_fails_in_a_worker_gets_one_line(command, code, cause):
    Path("bad.py").write_text(f"import os\ndef act(obs, mask):\n    {code}")
    status, _, err = command("evaluate", "escape", "bad.py", "--jobs", 2)
    assert (status, err.count("\n"), cause in err) == (2, 1, True)


def test_a_bundle_holds_what_a_bot_imports_or_names_and_no_other_file(desk):
    bundle = pack("bots/bot.py", find("combat").game)
    shutil.rmtree("bots")
    assert sorted(bundle.files) == ["bot.py", "helper.py", "odds.txt"]
    assert load_agent(bundle, "combat").act([0] * 318, [0] * 20 + [1]) == 20


def test_an_address_that_nothing_answers_is_refused(command, monkeypatch):
    monkeypatch.setattr("questgym.agents.parallel.cluster._CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        status, _, err = command("evaluate", "combat", "--ray", f"127.0.0.1:{unused.getsockname()[1]}")
    assert (status, err.count("\n"), "no Ray cluster answers" in err) == (2, 1, True)


@pytest.mark.parametrize("answer", [b"HTTP/1.1 400 Bad Request\r\n", b""])
def test_so_is_a_port_that_is_open_but_not_rays(command, monkeypatch, answer):
    monkeypatch.setattr("questgym.agents.parallel.cluster._CONNECT_SECONDS", 0.3)

    class Stranger(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(answer)
            self.rfile.read()

    with socketserver.TCPServer(("127.0.0.1", 0), Stranger) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        status, _, err = command("evaluate", "combat", "--ray", f"127.0.0.1:{server.server_address[1]}")
    assert (status, err.count("\n"), "no Ray cluster answers" in err) == (2, 1, True)


@pytest.mark.skipif(sys.platform == "win32", reason="Ray has no clusters on Windows")
def test_two_nodes_give_the_same_results_also_when_one_is_killed(command, desk, tmp_path):
    for name in ("stalls.py", "stalls_too.py"):
        Path(name).write_text(STALLS_ON_THE_DOOMED_NODE)
    lines = [
        EVALUATE,
        f"train combat --scenario mine.toml --opponent run-1 --steps 512 --runs 2 {SMALL} --out {{}}",
        "tournament combat bots/bot.py bots/helper.py stalls.py stalls_too.py --scenario mine.toml --episodes 80"
        " --time-limit 300 --json {}-ranks.json",
    ]
    assert [command(*shlex.split(line.format("here")))[0] for line in lines] == [0, 0, 0]
    shutil.rmtree(tmp_path / "witness")
    (tmp_path / "witness").mkdir()
    isolate = [*ISOLATED, RAISE_LOOPBACK]
    if not shutil.which("unshare") or subprocess.run([*isolate, sys.executable, "-V"], capture_output=True).returncode:
        isolate = []
    script = [sys.executable, TESTS / "support" / "two_nodes.py", tmp_path, *(line.format("there") for line in lines)]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as short:  # A socket's path must be.
        variables = python_environment(RAY_TMPDIR=short, QUESTGYM_CACHE_DIR=cache_root().parent, PYTHONPATH=None)
        done = subprocess.run(
            [*isolate, *script], cwd=tmp_path, env=variables, capture_output=True, text=True, timeout=500
        )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "The second node was killed." in done.stdout
    for name in ("{}.json", "{}-ranks.json", "{}/run-1/last.safetensors", "{}/run-2/best.safetensors"):
        assert Path(name.format("there")).read_bytes() == Path(name.format("here")).read_bytes()
    loaded_from = [path.read_text() for path in (tmp_path / "witness").iterdir()]
    assert loaded_from
    assert not any(path.startswith(os.fspath(desk)) for path in loaded_from)


def test_windows_gets_no_more_workers_than_it_can_wait_for(monkeypatch):
    monkeypatch.setattr("sys.platform", "win32")
    assert [Processes(count).count for count in (4, 200)] == [4, 61]


@pytest.mark.parametrize(("threads", "cores", "reserved"), [(1, 8, 1), (2, 8, 2), (2, 1, 1)])
def test_a_ray_task_reserves_a_core_for_each_thread(threads, cores, reserved, monkeypatch):
    ray = Mock(nodes=lambda: [{"Alive": True, "Resources": {"CPU": cores}}], cluster_resources=lambda: {"CPU": cores})
    monkeypatch.setitem(sys.modules, "ray", ray)
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    assert Cluster("auto").results([], print, threads) == []
    assert ray.remote.call_args.kwargs["num_cpus"] == reserved
