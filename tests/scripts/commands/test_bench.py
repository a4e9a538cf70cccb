"""What bench reports, and that it plays real games. How fast they are is for the benchmark to say."""

import json
from pathlib import Path

import numpy as np
from PIL import Image

from questgym.scripts.reporting import timing


def test_it_covers_every_form_and_writes_json_and_a_plot(command):
    options = ("--sizes", 8, 64, "--threads", 3, "--seconds", 0.001, "--json", "b.json", "--plot", "b.png")
    status, out, err = command("bench", "standoff:tests/Standoff-v0", *options)
    results = json.loads(Path("b.json").read_text())["results"]
    assert (status, err) == (0, "")
    forms = ["single", "vector", "pettingzoo aec", "pettingzoo parallel", "render ansi", "render rgb_array"]
    assert list(dict.fromkeys(row["form"] for row in results)) == forms
    assert all(form in out for form in forms)
    batches = {(row["games"], row["threads"]): row["bytes"] for row in results if row["form"] == "vector"}
    assert set(batches) == {(games, threads) for games in (8, 64) for threads in (1, 2, 3)}
    with Image.open("b.png") as plot:
        assert len(plot.getcolors(2**20)) > 50


def test_a_rate_is_steps_over_timed_seconds_and_leaves_out_the_first_lap():
    laps = iter([(1, 100.0), (10, 2.0), (1, 100.0), (10, 1.0), (1, 100.0), (10, 0.1)])
    assert timing.rates({"a": laps}, 1e-9, 3, lambda share: None) == {"a": 10}


def test_actions_are_drawn_evenly_from_the_legal_ones():
    counts = np.bincount(timing.any_legal(np.tile([0, 1, 1, 0, 1], (30_000, 1)), np.random.default_rng(0)))
    assert np.allclose(counts / 10_000, [0, 1, 1, 0, 1], atol=0.03)
