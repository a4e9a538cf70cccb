"""What a tick in `rules.py` calls on: targeting, paths, the ground and collisions."""
