import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageSequence

from questgym.envs.display.drawing.theme import ACCENTS
from questgym.envs.display.screens.gif import GifWriter

Patch = st.tuples(*[st.integers(0, 40)] * 4, st.sampled_from(ACCENTS))


@given(st.lists(Patch, min_size=1, max_size=6))
def test_pillow_reads_back_each_frame_with_its_time(tmp_path_factory, patches):
    path, frames = tmp_path_factory.getbasetemp() / "film.gif", [np.full((30, 40, 3), ACCENTS[0], np.uint8)]
    for top, bottom, left, right, colour in patches:
        frames.append(frames[-1].copy())
        frames[-1][top:bottom, left:right] = colour
    with path.open("wb") as file:
        writer = GifWriter(file)
        for i, frame in enumerate(frames):
            writer.add(frame, 70 * (i + 1))
        writer.close()
    with Image.open(path) as gif:
        assert gif.info["loop"] == 0
        for i, (read, frame) in enumerate(zip(ImageSequence.Iterator(gif), frames, strict=True)):
            assert read.info["duration"] == 70 * (i + 1)
            assert np.abs(np.array(read.convert("RGB"), int) - frame).max() <= 8  # Pillow's lookup is not exact.
