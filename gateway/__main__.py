"""Runs the `portaria` command as `python -m gateway`."""

from gateway.cli import main

main()
