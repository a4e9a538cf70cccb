"""The `questgym` command, and the options that its subcommands share."""
