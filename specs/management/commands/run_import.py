"""The command that carries out one queued import in a child process."""

from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from specs.refresh.runs import perform


class Command(BaseCommand):
    help = "Carries out an import that was asked for in the admin. The server runs this by itself."
    requires_system_checks: Any = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("run_id", type=int)

    def handle(self, *, run_id: int, **options: Any) -> None:
        perform(run_id)
