"""The benchmark for language models: whole episodes of the solved ids, scored by exact regret."""
