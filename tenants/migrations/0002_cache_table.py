from typing import Any

from django.core.management import call_command
from django.db import migrations


def create_table(apps: Any, schema_editor: Any) -> None:
    call_command("createcachetable", "portaria_cache", database=schema_editor.connection.alias, verbosity=0)


class Migration(migrations.Migration):
    """The table in which failed sign-ins are counted, so that `migrate` is the only step of an install."""

    dependencies = [("tenants", "0001_initial")]
    operations = [migrations.RunPython(create_table, migrations.RunPython.noop)]
