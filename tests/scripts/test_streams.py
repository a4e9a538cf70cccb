"""A command loses nothing to its output, leaves no process behind, and sends the terminal only text."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from helpers import python_environment

QUESTGYM = [sys.executable, "-m", "questgym"]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full and /proc")


@on_linux
@pytest.mark.parametrize(("output", "status"), [("| true", 0), ("> /dev/full", 2), (">&-", 0), ("&> /dev/full", 2)])
def test_files_are_written_whatever_becomes_of_the_output(output, status, tmp_path):
    line = f'"$@" evaluate escape random --episodes 20 --json a.json --csv a.csv {output}'
    done = subprocess.run(["bash", "-o", "pipefail", "-c", line, "-", *QUESTGYM], cwd=tmp_path, capture_output=True)
    assert (done.returncode, sorted(path.name for path in tmp_path.iterdir())) == (status, ["a.csv", "a.json"])
    assert done.stderr.count(b"\n") == (output == "> /dev/full") == (b"No space left" in done.stderr)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def eventually(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


SPINNER = """
import os, pathlib, subprocess
def act(obs, mask):
    helpers = [subprocess.Popen(["sleep", "60"]).pid for _ in range({})]
    pathlib.Path("draft").write_text(" ".join(map(str, [os.getpid(), os.getppid(), *helpers])))
    os.rename("draft", "pids")
    sum(range(10**11))
"""


@on_linux
@pytest.mark.parametrize(
    ("line", "number"),
    [
        ("tournament --time-limit 500", signal.SIGTERM),
        ("tournament --time-limit 500 --jobs 2", signal.SIGKILL),
        ("evaluate --jobs 2", signal.SIGKILL),
    ],
)
def test_no_process_outlives_its_command(line, number, tmp_path):
    (tmp_path / "bot.py").write_text(SPINNER.format(int("tournament" in line)))
    arguments = [*QUESTGYM, *line.split(), "escape", "bot.py", "--episodes", "1"]
    with subprocess.Popen(arguments, cwd=tmp_path, env=python_environment(), stderr=subprocess.DEVNULL) as process:
        has_begun = eventually((tmp_path / "pids").exists, 200)
        process.send_signal(number)
    assert has_begun
    pids = list(map(int, (tmp_path / "pids").read_text().split()))
    eventually(lambda: not any(map(is_running, pids)), 20)
    left = list(filter(is_running, pids))
    for pid in left:
        os.kill(pid, signal.SIGKILL)
    assert left == []


@pytest.mark.parametrize("name", ["tournament", "evaluate", "watch"])
@pytest.mark.parametrize("body", ["return 0", 'raise ValueError("\\x1b[2Jhi\\x9b")'])
def test_users_text_stays_text_in_the_terminal(command, name, body):
    Path(bot := "\x1b[2J\r\u202e.py").write_text(f"def act(obs, mask):\n    {body}")
    _, out, err = command(name, "escape", bot, *(["--text"] if name == "watch" else ["--episodes", 1]))
    assert r"\x1b[2J" in out + err
    assert all(line.isprintable() for line in (out + err).split("\n"))
