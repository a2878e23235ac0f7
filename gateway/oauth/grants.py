"""Gives, narrows and ends the access that a person lends to an app."""

from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django_scopes import scopes_disabled
from oauth2_provider.models import Application, RefreshToken, clear_expired

from gateway.models import Grant
from gateway.oauth.tokens import idle_limit
from specs.audit import PORTARIA, Actor, record
from specs.errors import ConfigError
from tenants.keys import digest_of
from tenants.models import Role, Tenant, ToolSet
from tenants.roles import has_role, holds_role, require_role, stores_of
from tenants.stores import open_tenant


def oauth_stores() -> QuerySet[Tenant]:
    return Tenant.objects.filter(oauth=True).exclude(status=Tenant.Status.CLOSED)


def standing_grants() -> QuerySet[Grant]:
    """Those whose store still takes OAuth, and whose person is still on its staff."""
    return Grant.objects.filter(holds_role("user", Role.VIEWER), tenant__in=oauth_stores())


def grants_of(user: User) -> QuerySet[Grant]:
    """Those that a person may see and revoke: their own, and all in the stores that they operate."""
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
    return grant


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
def give_up(secret: str) -> None:
    """Ends the grant behind an access or refresh token, at its app's wish. Holding the token is proof enough."""
    digest = digest_of(secret)
    tokens = RefreshToken.objects.filter(Q(token_checksum=digest) | Q(access_token__token_checksum=digest))
    for grant in Grant.objects.filter(refresh_token__token_family__in=tokens.values("token_family")):
        revoke_grant(grant, actor=str(grant))


def locked_grant(grants: QuerySet[Grant]) -> Grant | None:
    """The first of `grants`, as it is once its store is held. Every change to a grant holds the store first."""
    if grant := grants.first():
        grant.tenant.locked()
    return grant and grants.first()


@scopes_disabled()
@transaction.atomic
def review_grants(**filters: Any) -> None:
    """Makes a loss of access final, so that a person's return or promotion brings no token back."""
    if not (grants := Grant.objects.filter(**filters)).exists():  # as in most stores, and a bulk change saves hundreds
        return
    for grant in grants.exclude(pk__in=standing_grants()):
        revoke_grant(grant, actor=PORTARIA)
    for grant in grants.filter(read_only=False).exclude(holds_role("user", Role.OPERATOR)):
        Tenant.touch(pk=grant.tenant_id)
        grants.filter(pk=grant.pk).update(read_only=True)
        record(PORTARIA, "grant.narrowed", grant, tenant=grant.tenant.slug, read_only=True)


def tidy_grants() -> None:
    """Clears expired codes and tokens, the grants that they leave empty, and clients that nobody uses."""
    review_grants()
    clear_expired()
    Grant.objects.filter(code=None, refresh_token=None).delete()
    Application.objects.filter(grants=None, updated__lt=timezone.now() - idle_limit()).delete()
