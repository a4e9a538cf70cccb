"""Opponents that change as a run goes on: its own past versions, and in a league built-in ones too."""
