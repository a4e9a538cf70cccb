"""Scoring agents: episodes, their statistics, and tournaments."""
