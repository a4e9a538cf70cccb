"""Showing any game: as text, as frames, in a window or in a GIF. Only drawing itself imports pygame."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
