"""Creates and revokes the keys that agents present."""

import hashlib
import secrets
from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from common.audit import Actor, assign, record
from common.errors import ConfigError
from common.pasting import clean_pasted
from tenants.access.locking import open_tenant
from tenants.access.roles import has_role, holds_role, require_role
from tenants.models import QUOTA_FIELDS, Key, Role, Tenant, ToolSet
from tenants.staff.memberships import staff_of


def digest_of(secret: str) -> str:
    """Returns a secret's SHA-256 digest. A fast hash is enough, as 256 random bits cannot be guessed."""
    return hashlib.sha256(clean_pasted(secret).encode()).hexdigest()


def people_hold(role: Role) -> Q:
    """Returns a filter for the keys whose owner and maker, if any, both have at least `role`."""
    return (Q(owner=None) | holds_role("owner", role)) & (Q(maker=None) | holds_role("maker", role))


def key_states() -> dict[str, Q]:
    """Returns a filter for each state that a key can be in now: live, expired or revoked."""
    unrevoked, expired = Q(revoked_at=None), Q(expires_at__lte=timezone.now())
    return {"live": unrevoked & ~expired, "expired": unrevoked & expired, "revoked": ~unrevoked}


def possible_owners(tenant: Tenant, maker: User) -> QuerySet[User]:
    """Returns the people for whom someone can make a key: the store's staff, and themselves."""
    return staff_of(tenant) | User.objects.filter(pk=maker.pk)


def keys_ending_with(user: User) -> QuerySet[Key]:
    """Returns the live keys that end when a person leaves: their own, and those that they made."""
    return Key.objects.filter(Q(owner=user) | Q(maker=user), revoked_at=None)


@transaction.atomic
def create_key(
    tenant: Tenant, name: str, *, actor: Actor, toolsets: Iterable[ToolSet] = (), **options: Any
) -> tuple[Key, str]:
    """Creates a key, and returns it with its secret, which is not stored. `toolsets` limits it to their tools."""
    tenant, name, toolsets = open_tenant(tenant, actor, Role.OPERATOR), clean_pasted(name), list(toolsets)
    if (owner := options.get("owner")) and not has_role(owner, tenant, Role.OPERATOR):
        if not has_role(owner, tenant, Role.APPROVER):
            raise ConfigError(_("%(name)s is not on this store's staff.") % {"name": owner}, field="owner")
        if not has_role(owner, tenant, Role.VIEWER):
            raise ConfigError(_("%(name)s is an approver, and so cannot have a key.") % {"name": owner}, field="owner")
        if not options.setdefault("read_only", True):
            message = _("%(name)s is a viewer, so their key can only read. Limit it to reads, or change their role.")
            raise ConfigError(message % {"name": owner}, field="read_only")
    if not set(toolsets) <= set(tenant.toolsets.all()):
        raise ConfigError(_("A key can be narrowed only to tool sets that its store has."), field="toolsets")
    if Key.objects.filter(tenant=tenant, name=name, revoked_at=None, portfolio=None).exists():
        message = _("This store already has a key named %(name)s. Revoke it, or choose another name.")
        raise ConfigError(message % {"name": name}, field="name")
    key, secret = new_key(tenant, name, toolsets, options, actor)
    save_key(key, toolsets, actor)
    return key, secret


def new_key(
    tenant: Tenant, name: str, toolsets: list[ToolSet], options: dict[str, Any], actor: Actor
) -> tuple[Key, str]:
    """Returns a checked key that is not saved yet, and its secret."""
    if (expires := options.get("expires_at")) and expires <= timezone.now():
        raise ConfigError(_("Choose a date in the future."), field="expires_at")
    secret = f"prt_{secrets.token_urlsafe(32)}"
    key = Key(tenant=tenant, prefix=secret[:10], digest=digest_of(secret), narrowed=bool(toolsets))
    if not isinstance(actor, str):
        key.created_by = actor
        key.maker = actor if options.get("owner") or not has_role(actor, tenant, Role.OWNER) else None
    assign(key, {"name": name, **options})
    return key, secret


def save_key(key: Key, toolsets: list[ToolSet], actor: Actor) -> None:
    key.save()
    key.toolsets.set(toolsets)
    details = {
        "owner": key.owner and str(key.owner),
        "expires_at": key.expires_at and key.expires_at.isoformat(timespec="seconds"),
        "read_only": key.read_only,
        "toolsets": list(map(str, toolsets)),
        **{field: getattr(key, field) for field in QUOTA_FIELDS},
    }
    record(
        actor, "key.created", key, tenant=key.tenant.slug, **{name: value for name, value in details.items() if value}
    )


@transaction.atomic
def revoke_key(key: Key, *, actor: Actor) -> None:
    require_role(actor, key.tenant, Role.OPERATOR)
    if key.revoked_at is None:
        key.revoked_at = timezone.now()
        key.save(update_fields=["revoked_at"])
        record(actor, "key.revoked", key, tenant=key.tenant.slug)
