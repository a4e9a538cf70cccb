"""Install QuestGym in a new environment outside the checkout, with no torch, and use it.

Usage: python tests/check_install.py [wheel|sdist|git] [more arguments for pip]
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def run(*arguments, cwd):
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "DISPLAY")}
    done = subprocess.run(arguments, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{arguments}\n{done.stdout}{done.stderr}"
    return done.stdout


def package(kind, folder, python):
    if kind == "git":
        return f"git+{ROOT.as_uri()}"
    # From a copy, so that nothing left by an earlier build can slip in. The wheel is built from the sdist.
    source = shutil.copytree(
        ROOT, folder / "source", ignore=shutil.ignore_patterns(".*", "build", "runs", "*.egg-info")
    )
    run(python, "-m", "build", "--outdir", folder / "dist", source, cwd=folder)
    return next((folder / "dist").glob({"wheel": "*.whl", "sdist": "*.tar.gz"}[kind]))


def main(kind="wheel", *more):
    with tempfile.TemporaryDirectory(prefix="questgym à l'essai ") as name:
        folder = Path(name)
        venv.create(folder / "env", symlinks=os.name != "nt")
        programs = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
        python = shutil.which("python", path=programs)
        pip = sys.executable, "-m", "pip", "--python", python, "install", "--no-compile"
        run(*pip, "build", *more, cwd=folder)
        run(*pip, package(kind, folder, python), *more, cwd=folder)
        assert not list(folder.glob("env/**/site-packages/torch"))
        installed = next(folder.glob("env/**/site-packages/questgym"))
        for layer in ("envs", "agents", "train", "scripts"):
            for path in (ROOT / layer).rglob("*.*"):
                assert "__pycache__" in path.parts or (installed / path.relative_to(ROOT)).exists(), (
                    f"{path} is missing"
                )
        questgym = shutil.which("questgym", path=programs)

        def play(game):
            measure, least = ("mean_return", 0.3) if game == "expedition" else ("win_rate", 0.7)
            run(questgym, "evaluate", game, "pretrained", "--episodes", "20", "--json", f"{game}.json", cwd=folder)
            assert json.loads((folder / f"{game}.json").read_text())["results"][0][measure] > least
            run(questgym, "watch", game, "--seed", "1", "--speed", "100", "--out", f"{game}.gif", cwd=folder)
            assert (folder / f"{game}.gif").read_bytes().startswith(b"GIF89a")

        with ThreadPoolExecutor() as pool:
            list(pool.map(play, ("arena", "expedition", "combat", "escape")))
        run(questgym, "train", "escape", "--steps", "300000", "--out", "run", cwd=folder)
        run(questgym, "evaluate", "escape", "run", "--episodes", "100", "--json", "run.json", cwd=folder)
        assert json.loads((folder / "run.json").read_text())["results"][0]["win_rate"] > 0.7
    print(f"From the {kind}, the pretrained agents play every game, watch writes their GIFs, and train learns.")


if __name__ == "__main__":
    main(*sys.argv[1:])
