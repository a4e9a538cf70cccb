import io

import gymnasium as gym
import numpy as np
from PIL import Image

from helpers import CLASSIC, play
from questgym.envs.display.drawing.canvas import Canvas
from questgym.envs.display.screens.gif import GifWriter


def test_a_gif_decodes_to_the_frames_that_went_in():
    env, frames, file = gym.make(CLASSIC, render_mode="rgb_array"), [], io.BytesIO()
    env.reset(seed=0)
    for seed in range(8):
        frames += [env.render()] * (2 if seed == 3 else 1)
        play(env, seed, steps=3)
    writer = GifWriter(file)
    for frame in frames:
        writer.add(frame, 70)
    writer.close()
    with Image.open(file) as gif:
        assert (gif.n_frames, gif.info["loop"], gif.info["duration"]) == (len(frames), 0, 70)
        for i, frame in enumerate(frames):
            gif.seek(i)
            error = np.abs(np.array(gif.convert("RGB"), int) - frame)
            assert error.mean() < 3
            assert error.max() < 80


def test_text_is_shrunk_and_shortened_to_its_width():
    for text in ("Bone Defender #1", "W" * 60, "\u0411\u043e\u0433\u0430\u0442\u044b\u0440\u044c " * 4):
        canvas = Canvas((300, 30))
        canvas.text(text, (10, 15), 14, width=100)
        inked = np.flatnonzero(canvas.pixels().any(axis=(0, 2)))
        assert inked[0] >= 10
        assert 80 < inked[-1] <= 110
