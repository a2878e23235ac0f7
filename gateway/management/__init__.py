"""The `portaria` subcommands and their base class."""
