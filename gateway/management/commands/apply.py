"""`portaria apply`: applies a configuration file."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from common.audit import COMMAND_LINE
from gateway.management import base
from tenants.config.apply import apply_file


class Command(base.Command):
    help = "Applies a configuration file of APIs, tool sets, stores and portfolios: all of it, or none."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="YAML or JSON")

    def handle(self, *, file: Path, **options: Any) -> None:
        for note in apply_file(file, actor=COMMAND_LINE, progress=self.progress()):
            self.stdout.write(note)
        self.stdout.write(f"Applied {file.name}.")
