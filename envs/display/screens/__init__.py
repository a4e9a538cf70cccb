"""Where a match is shown: a terminal, a window, a GIF or a video."""
