import gc
import os
import signal

# Before pygame and torch are imported: no test opens a real window, and parallel workers do not fight over cores.
os.environ["SDL_VIDEODRIVER"] = "dummy"
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest
from hypothesis import settings

import questgym  # noqa: F401
import standoff  # noqa: F401
from browsers import browser, visit  # noqa: F401
from model_server import server  # noqa: F401
from own_games import example_with  # noqa: F401

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

# A shell starts a background job with Ctrl-C ignored, and the processes that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--update-golden", action="store_true", help="rewrite golden playthroughs and generated tables")


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Run `questgym` in an empty folder; gives the status, stdout and stderr."""
    from questgym.scripts.main import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments, typed=None):
        import io

        if typed is not None:
            monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return (status, *capsys.readouterr())

    return run


def pytest_collection_finish():
    gc.freeze()  # Torch and the rest are loaded by now. Every full collection would walk their millions of objects.
