"""A game's parameters: the content model, loading one from a file, and the messages for its mistakes."""
