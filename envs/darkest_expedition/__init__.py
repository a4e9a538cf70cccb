"""Darkest Expedition: twelve battles of Darkest Combat, with wounds that last. This is its content model."""

from .scenario import Scenario

__all__ = ["Scenario"]
