"""One file for each subcommand: parse, call the library, print. Only the one that is chosen is imported."""
