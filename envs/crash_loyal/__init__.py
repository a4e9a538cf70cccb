"""Crash Loyal: two players drop units that walk, push and fight by themselves."""

from .scenario import Scenario

__all__ = ["Scenario"]
