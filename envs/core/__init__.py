"""What all games share: the Game interface, dice, records, batch stepping and scenario loading."""
