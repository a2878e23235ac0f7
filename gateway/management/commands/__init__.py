"""The `portaria` subcommands, one a module."""
