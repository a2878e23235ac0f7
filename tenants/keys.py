"""Creates and revokes the keys that agents present."""

import hashlib
import secrets
from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from specs.audit import Actor, assign, record
from specs.errors import ConfigError
from tenants.models import Key, Role, Tenant, ToolSet
from tenants.roles import has_role, require_role
from tenants.stores import open_tenant


def digest_of(secret: str) -> str:
    """A plain hash is enough: 256 random bits cannot be guessed, however fast the hash."""
    return hashlib.sha256(secret.encode()).hexdigest()


@transaction.atomic
def create_key(
    tenant: Tenant, name: str, *, actor: Actor, toolsets: Iterable[ToolSet] = (), **options: Any
) -> tuple[Key, str]:
    """The key and its secret, which cannot be read again. With `toolsets`, it reaches only their tools."""
    tenant, name, toolsets = open_tenant(tenant, actor, Role.OPERATOR), name.strip(), list(toolsets)
    if (owner := options.get("owner")) and not has_role(owner, tenant, Role.VIEWER):
        raise ConfigError(_("%(name)s is not on this store's staff.") % {"name": owner}, field="owner")
    if (expires := options.get("expires_at")) and expires <= timezone.now():
        raise ConfigError(_("Choose a date in the future."), field="expires_at")
    if not set(toolsets) <= set(tenant.toolsets.all()):
        raise ConfigError(_("A key can be narrowed only to tool sets that its store has."), field="toolsets")
    if Key.objects.filter(tenant=tenant, name=name, revoked_at=None).exists():
        message = _("This store already has a key named %(name)s. Revoke it, or choose another name.")
        raise ConfigError(message % {"name": name}, field="name")
    secret = f"prt_{secrets.token_urlsafe(32)}"
    key = Key(tenant=tenant, prefix=secret[:10], digest=digest_of(secret), narrowed=bool(toolsets))
    assign(key, {"name": name, **options})
    key.save()
    key.toolsets.set(toolsets)
    details = {
        "owner": key.owner and str(key.owner),
        "expires_at": key.expires_at and key.expires_at.isoformat(timespec="seconds"),
        "read_only": key.read_only,
        "toolsets": list(map(str, toolsets)),
        "per_minute": key.per_minute,
        "per_day": key.per_day,
        "concurrent": key.concurrent,
    }
    record(actor, "key.created", key, tenant=tenant.slug, **{name: value for name, value in details.items() if value})
    return key, secret


@transaction.atomic
def revoke_key(key: Key, *, actor: Actor) -> None:
    require_role(actor, key.tenant, Role.OPERATOR)
    if key.revoked_at is None:
        key.revoked_at = timezone.now()
        key.save(update_fields=["revoked_at"])
        record(actor, "key.revoked", key, tenant=key.tenant.slug)
