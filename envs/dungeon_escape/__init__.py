"""Dungeon Escape: ride a ring of spaces until you have the XP and the relic to leave."""

from .player import Player, Weapon
from .scenario import Scenario
from .state import Alignment, Item, WeaponType

__all__ = ["Alignment", "Item", "Player", "Scenario", "Weapon", "WeaponType"]
