"""The ways to learn, each behind the small interface in `base.py`, and the network that they train."""
