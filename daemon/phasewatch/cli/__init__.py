"""The `phasewatch` command. Each subcommand is a module that parses, calls and prints."""
