"""The Gymnasium and PettingZoo faces of a game, each written once for all games."""
