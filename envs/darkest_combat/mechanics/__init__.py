"""What a turn in `rules.py` calls on: skills, wounds, ranks and the turn order."""
