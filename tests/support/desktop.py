"""A stand-in for the person and the clock, on SDL's dummy display."""

from contextlib import contextmanager
from unittest.mock import patch

import pygame


class Desktop:
    """It is also every clock, and ticks 50 ms a frame. After each frame it posts the events that `on_frame` gives."""

    def __init__(self, on_frame):
        self.on_frame, self.windows, self.frames = on_frame, [], 0

    def post(self, kind, fields):
        pygame.event.post(pygame.event.Event(kind, window=self.windows[-1], **fields))

    def tick(self, rate=0):
        self.frames += 1
        for event in self.on_frame():
            self.post(*event)

    def get_time(self):
        return 50


@contextmanager
def desktop(on_frame=tuple):
    it, open_window = Desktop(on_frame), pygame.Window

    def noted(*arguments, **keywords):
        it.windows.append(open_window(*arguments, **keywords))
        return it.windows[-1]

    with patch("pygame.Window", noted), patch("pygame.time.Clock", lambda: it):
        yield it
