"""What someone who has the database, and not the encryption key, can read."""

from pathlib import Path

from django.apps import apps
from django.db import connection


def everything_stored():
    """Returns every column of every row and, on SQLite, the files' own bytes too."""
    values = (value for model in apps.get_models() for row in model._base_manager.values_list() for value in row)
    parts = [bytes(value) if isinstance(value, bytes | memoryview) else str(value).encode() for value in values]
    if connection.vendor == "sqlite":
        file = Path(connection.settings_dict["NAME"])
        parts += [path.read_bytes() for path in file.parent.glob(f"{file.name}*")]
    return b"\n".join(parts)
