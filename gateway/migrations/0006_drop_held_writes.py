"""Drops what has moved to rows. PostgreSQL alters no table in the transaction that has filled one that refers to it."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("gateway", "0005_held_writes_to_rows")]
    operations = [
        migrations.RemoveField(model_name="approval", name=name)
        for name in ("call_uid", "encrypted_request", "encrypted_result")
    ]
