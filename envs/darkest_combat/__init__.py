"""Darkest Combat: up to four heroes against up to four monsters, turn by turn. These are its content model's types."""

from .scenario import AttackSkill, Buff, Hero, Monster, MoveSkill, Scenario, Stun, UtilitySkill

__all__ = ["AttackSkill", "Buff", "Hero", "Monster", "MoveSkill", "Scenario", "Stun", "UtilitySkill"]
