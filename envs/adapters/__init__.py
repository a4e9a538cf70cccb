"""The Gymnasium and PettingZoo interfaces, each written once for all games."""
