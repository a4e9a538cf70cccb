"""What rules are written with: `Game`, dice, records, features and events."""
