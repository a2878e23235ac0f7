"""Finds in the audit trail who made each person's key, and who has lost a role since each waiting invitation was sent.

Services' keys are left alone: they were made on the promise that they stay.
"""

from datetime import timedelta
from typing import Any

from django.db import migrations
from django.utils import timezone

RANKS = [None, "viewer", "operator", "owner"]
INVITATION_LIFETIME = timedelta(days=7)


def record(entries: Any, action: str, target: str, store: Any) -> None:
    entries.create(actor="Portaria", action=action, target=target, tenant_slug=store.slug)


def find_makers(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection.alias
    entries = apps.get_model("specs", "AuditEntry")._base_manager.using(database)
    keys = apps.get_model("tenants", "Key")._base_manager.using(database)
    for key in keys.filter(revoked_at=None, owner__isnull=False).select_related("tenant"):
        # No two live keys of a store share a name, so the newest entry is this key's.
        made = entries.filter(action="key.created", tenant_slug=key.tenant.slug, target=key.name).order_by("id").last()
        if made and made.user_id:
            keys.filter(pk=key.pk).update(maker=made.user_id)
        elif made and made.actor != "command line":  # the maker's account has been deleted
            keys.filter(pk=key.pk).update(revoked_at=timezone.now())
            record(entries, "key.revoked", key.name, key.tenant)


def demoted_in(entry: Any, store: Any) -> str | None:
    """Returns the username of the person who lost a role in the store by this entry, or None."""
    if entry.action == "person.changed":
        lost = [True, False] in (entry.details.get("is_active"), entry.details.get("is_superuser"))
        return str(entry.target) if lost else None
    before, after = entry.details.get("role", [None, None])
    if entry.tenant_slug == store.slug and RANKS.index(after) < RANKS.index(before):
        return str(entry.details.get("person", entry.target))  # a bulk change names the person in its details
    return None


def find_departures(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection.alias
    entries = apps.get_model("specs", "AuditEntry")._base_manager.using(database)
    users = apps.get_model("auth", "User")._base_manager.using(database)
    invitations = apps.get_model("tenants", "Invitation")._base_manager.using(database)
    changes = entries.filter(action__in=["staff.removed", "staff.changed", "store.changed", "person.changed"])
    for invitation in invitations.filter(expires_at__gt=timezone.now()).select_related("tenant"):
        since = changes.filter(at__gte=invitation.expires_at - INVITATION_LIFETIME)
        people = users.filter(username__in={demoted_in(entry, invitation.tenant) for entry in since} - {None})
        accepted = entries.filter(action="invitation.accepted", user__in=people, target=invitation.email)
        if people.filter(email=invitation.email).exists() or accepted.exists():
            record(entries, "invitation.cancelled", invitation.email, invitation.tenant)
            invitation.delete()
        else:
            invitation.barred.set(people)


class Migration(migrations.Migration):
    dependencies = [("tenants", "0003_key_maker_and_barred_people"), ("specs", "0001_initial")]

    operations = [
        migrations.RunPython(find_makers, migrations.RunPython.noop),
        migrations.RunPython(find_departures, migrations.RunPython.noop),
    ]
