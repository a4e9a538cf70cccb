"""Why an episode went as it did: the value of each action, the mistakes, and the luck."""
