"""`portaria backup`: copies the embedded database to a file."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from gateway.management import base
from gateway.upkeep.copying import back_up


class Command(base.Command):
    help = "Copies the embedded database to a new file, whole, also while the server runs."
    uses_storage = False  # a backup before an upgrade must not migrate first

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        back_up(file)
        self.stdout.write(f"Saved {file}. Its secrets need the encryption key: keep a copy of that apart from it.")
