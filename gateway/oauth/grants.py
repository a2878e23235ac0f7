"""Creates, narrows and revokes the access that a person grants to an app."""

from collections.abc import Collection, Iterable
from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django_scopes import scopes_disabled
from oauth2_provider.models import Application, RefreshToken, clear_expired

from common.audit import PORTARIA, Actor, record
from common.errors import ConfigError
from gateway.models import Grant
from gateway.models.grants import idle_limit, valid_grants
from tenants.access.locking import open_tenant
from tenants.access.roles import has_role, holds_role, require_role, stores_of
from tenants.models import Role, Tenant, ToolSet
from tenants.staff.keys import digest_of


def grants_of(user: User) -> QuerySet[Grant]:
    """Returns the grants that a person may see and revoke: their own, and all in the stores that they operate."""
    return Grant.objects.filter(Q(user=user) | Q(tenant__in=stores_of(user, Role.OPERATOR)))


@transaction.atomic
def create_grant(
    tenant: Tenant, client: Application, destination: str, *, actor: User, read_only: bool, toolsets: Iterable[ToolSet]
) -> Grant:
    tenant, toolsets = open_tenant(tenant, actor, Role.VIEWER), list(toolsets)
    if not tenant.oauth:
        raise ConfigError(_("Sign-in for chat apps is switched off for this store."))
    grant = Grant.objects.create(
        tenant=tenant,
        user=actor,
        client=client,
        client_name=client.name,
        destination=destination,
        read_only=read_only or not has_role(actor, tenant, Role.OPERATOR),
        narrowed=bool(toolsets),
    )
    grant.toolsets.set(toolsets)
    details = {"destination": destination, "read_only": grant.read_only, "toolsets": list(map(str, toolsets))}
    record(actor, "grant.created", grant, tenant=tenant.slug, **details)
    for earlier in _earlier_grants(grant):
        _narrow_grant(earlier, actor=actor, read_only=grant.read_only, toolsets=toolsets)
    return grant


def _earlier_grants(grant: Grant) -> list[Grant]:
    """Returns the person's other grants to the same app in the same store.

    Many apps register afresh each time, some on a new port, so a name and a host tell an app as well as its client ID.
    """

    def app_of(each: Grant) -> tuple[str, str | None]:
        return each.client_name, urlsplit(each.destination).hostname

    others = Grant.objects.filter(tenant=grant.tenant, user=grant.user).exclude(pk=grant.pk)
    return [each for each in others if each.client_id == grant.client_id or app_of(each) == app_of(grant)]


def _narrow_grant(grant: Grant, *, actor: Actor, read_only: bool, toolsets: Collection[ToolSet] = ()) -> None:
    """Narrows a grant to these limits. It is not replaced, as it may serve the person's other computer."""
    changes: dict[str, Any] = {"read_only": True} if read_only and not grant.read_only else {}
    held = set(grant.toolsets.all())
    if toolsets and not (grant.narrowed and held <= set(toolsets)):
        if not (kept := held.intersection(toolsets) if grant.narrowed else set(toolsets)):
            revoke_grant(grant, actor=actor)
            return
        grant.toolsets.set(kept)
        grant.narrowed, changes["narrowed_to"] = True, sorted(map(str, kept))
    if changes:
        grant.read_only |= read_only
        grant.save(update_fields=["read_only", "narrowed"])
        record(actor, "grant.narrowed", grant, tenant=grant.tenant.slug, **changes)


@transaction.atomic
def revoke_grant(grant: Grant, *, actor: Actor, **details: Any) -> None:
    if actor != grant.user:
        require_role(actor, grant.tenant, Role.OPERATOR)
    if (current := locked_grant(Grant.objects.filter(pk=grant.pk))) is None:
        return
    record(actor, "grant.revoked", current, tenant=current.tenant.slug, **details)
    if current.refresh_token:
        RefreshToken.revoke_family(current.refresh_token.token_family)
    current.client.save(update_fields=["updated"])  # the app may come back with the same client ID
    current.delete()


@scopes_disabled()
def revoke_by_token(secret: str) -> None:
    """Revokes the grant behind an access or refresh token, for its app. Holding the token is proof enough."""
    digest = digest_of(secret)
    tokens = RefreshToken.objects.filter(Q(token_checksum=digest) | Q(access_token__token_checksum=digest))
    for grant in Grant.objects.filter(refresh_token__token_family__in=tokens.values("token_family")):
        revoke_grant(grant, actor=str(grant))


def locked_grant(grants: QuerySet[Grant]) -> Grant | None:
    """Locks the store of the first of `grants` and returns that grant, read again. Every change locks first."""
    if grant := grants.first():
        grant.tenant.locked()
    return grant and grants.first()


@scopes_disabled()
@transaction.atomic
def revalidate_grants(**filters: Any) -> None:
    """Revokes or narrows the grants whose person lost access, so that regaining it brings no token back."""
    if not (grants := Grant.objects.filter(**filters)).exists():  # as in most stores, and a bulk change saves hundreds
        return
    for grant in grants.exclude(pk__in=valid_grants()):
        revoke_grant(grant, actor=PORTARIA)
    for grant in grants.filter(read_only=False).exclude(holds_role("user", Role.OPERATOR)):
        if current := locked_grant(grants.filter(pk=grant.pk)):
            _narrow_grant(current, actor=PORTARIA, read_only=True)


def tidy_grants() -> None:
    """Clears expired codes and tokens, the grants that they leave empty, and clients that nobody uses."""
    revalidate_grants()
    clear_expired()
    Grant.objects.filter(code=None, refresh_token=None).delete()
    Application.objects.filter(grants=None, updated__lt=timezone.now() - idle_limit()).delete()
