"""Finds in the audit trail who made each key."""

from typing import Any

from django.db import migrations


def find_creators(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection.alias
    entries = apps.get_model("specs", "AuditEntry")._base_manager.using(database).filter(action="key.created")
    keys = apps.get_model("tenants", "Key")._base_manager.using(database)
    for key in keys.select_related("tenant"):
        # A revoked key's name can be used again, so this key's entry is the first since it was made.
        since = entries.filter(tenant_slug=key.tenant.slug, target=key.name, at__gte=key.created_at)
        made = since.order_by("id").first()
        keys.filter(pk=key.pk).update(created_by=made.user_id if made else key.maker_id)


class Migration(migrations.Migration):
    dependencies = [("tenants", "0008_key_creator_and_language"), ("specs", "0001_initial")]

    operations = [migrations.RunPython(find_creators, migrations.RunPython.noop)]
