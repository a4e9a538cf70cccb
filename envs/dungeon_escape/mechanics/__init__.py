"""What a step in `rules.py` calls on: battles, and what happens to the rider."""
