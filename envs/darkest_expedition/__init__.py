"""Darkest Expedition: twelve battles of Darkest Combat, with wounds that last."""
