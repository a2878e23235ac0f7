"""Creates and revokes the keys that agents present."""

import hashlib
import secrets
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from specs.audit import Actor, assign, record
from specs.errors import ConfigError
from tenants.models import Key, Tenant
from tenants.stores import open_tenant


def digest_of(secret: str) -> str:
    """A plain hash is enough: 256 random bits cannot be guessed, however fast the hash."""
    return hashlib.sha256(secret.encode()).hexdigest()


@transaction.atomic
def create_key(tenant: Tenant, name: str, *, actor: Actor, **options: Any) -> tuple[Key, str]:
    """The key and its secret, which cannot be read again."""
    tenant, name = open_tenant(tenant), name.strip()
    if Key.objects.filter(tenant=tenant, name=name, revoked_at=None).exists():
        message = _("This store already has a key named %(name)s. Revoke it, or choose another name.")
        raise ConfigError(message % {"name": name}, field="name")
    secret = f"prt_{secrets.token_urlsafe(32)}"
    key = Key(tenant=tenant, prefix=secret[:10], digest=digest_of(secret))
    assign(key, {"name": name, **options})
    key.save()
    record(actor, "key.created", key, tenant=tenant.slug)
    return key, secret


@transaction.atomic
def revoke_key(key: Key, *, actor: Actor) -> None:
    if key.revoked_at is None:
        key.revoked_at = timezone.now()
        key.save(update_fields=["revoked_at"])
        record(actor, "key.revoked", key, tenant=key.tenant.slug)
