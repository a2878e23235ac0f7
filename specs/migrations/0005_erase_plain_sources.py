"""Rewrites the database's files, in which removed columns and earlier rows would stay readable."""

from typing import Any

from django.db import migrations

TABLES = ("specs_api", "specs_revision", "specs_importrun", "specs_tool", "specs_toolversion", "specs_change")


def erase(apps: Any, schema_editor: Any) -> None:
    if not any(apps.get_model("specs", name).objects.exists() for name in ("Api", "ImportRun")):
        return
    with schema_editor.connection.cursor() as cursor:
        if schema_editor.connection.vendor == "sqlite":
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        else:
            cursor.execute(f"VACUUM FULL {', '.join(TABLES)}")


class Migration(migrations.Migration):
    atomic = False  # VACUUM runs in no transaction
    dependencies = [("specs", "0004_remove_plain_sources")]

    operations = [migrations.RunPython(erase, migrations.RunPython.noop)]
