"""A small scenario as a graph of every position and its odds, listed by running the game's own rules."""
