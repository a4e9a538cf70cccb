"""`questgym check`: the contract that every game must keep."""
