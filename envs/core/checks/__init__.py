"""What is checked as a game of one's own is played, and random play to check it with."""
