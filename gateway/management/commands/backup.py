from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection

from gateway.management import base
from specs.errors import ConfigError


class Command(base.Command):
    help = "Copies the embedded database to a new file, whole, also while the server runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        if not settings.EMBEDDED:
            raise ConfigError("This database is PostgreSQL: back it up with pg_dump.")
        try:
            file.touch(mode=0o600, exist_ok=False)
        except OSError as error:
            raise ConfigError(f"{file}: {error.strerror}. Name a new file.") from None
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(file)])
        self.stdout.write(f"Saved {file}. It opens only with the encryption key: keep a copy of that apart from it.")
