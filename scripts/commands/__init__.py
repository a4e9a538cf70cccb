"""One file for each subcommand: parse, call the library, print. Each imports what it needs only when it runs."""
