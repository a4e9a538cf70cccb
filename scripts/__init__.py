"""The `questgym` command, one file for each subcommand. Each imports what it needs only when it runs."""
