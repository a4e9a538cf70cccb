"""The ways to learn, each an entry of `table.py` behind the interface in `base.py`, and the network that they train."""
