"""Perfect play on a small scenario's model, and any agent's exact return."""
