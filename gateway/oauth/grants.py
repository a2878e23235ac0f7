"""Creates, narrows and revokes the access that a person grants to an app."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any
from urllib.parse import urlsplit
from uuid import UUID, uuid4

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
from tenants.models import Portfolio, Role, Tenant, ToolSet
from tenants.staff.keys import digest_of


def grants_of(user: User) -> QuerySet[Grant]:
    """Returns the grants that a person may see and revoke: their own, and all in the stores that they operate."""
    return Grant.objects.filter(Q(user=user) | Q(tenant__in=stores_of(user, Role.OPERATOR)))


@transaction.atomic
def connect_app(
    stores: Mapping[Tenant, bool],
    portfolio: Portfolio | None,
    client: Application,
    destination: str,
    *,
    actor: User,
    read_only: bool,
    toolsets: Collection[ToolSet],
) -> list[Grant]:
    """Grants an app one store, or these stores of a portfolio. `stores` tells whether it may write in each."""
    shared_id = uuid4() if portfolio else None
    parts = [
        create_grant(
            store,
            client,
            destination,
            actor=actor,
            read_only=read_only or not stores[store],
            toolsets=toolsets,
            portfolio=portfolio,
            shared_id=shared_id,
        )
        for store in sorted(stores, key=lambda store: store.pk)  # the order in which stores are locked
    ]
    for earlier in _earlier_grants(parts):
        _narrow_grant(earlier, actor=actor, read_only=read_only, toolsets=toolsets)
    return parts


@transaction.atomic
def create_grant(
    tenant: Tenant,
    client: Application,
    destination: str,
    *,
    actor: User,
    read_only: bool,
    toolsets: Iterable[ToolSet],
    portfolio: Portfolio | None = None,
    shared_id: UUID | None = None,
) -> Grant:
    tenant, toolsets = open_tenant(tenant, actor, Role.VIEWER), list(toolsets)
    if not tenant.oauth:
        raise ConfigError(_("Sign-in for chat apps is switched off for this store."))
    if portfolio and not tenant.portfolios.filter(pk=portfolio.pk).exists():
        raise ConfigError(_("%(store)s has left the portfolio. Connect the app again.") % {"store": tenant})
    grant = Grant.objects.create(
        tenant=tenant,
        user=actor,
        client=client,
        client_name=client.name,
        destination=destination,
        read_only=read_only or not has_role(actor, tenant, Role.OPERATOR),
        narrowed=bool(toolsets),
        portfolio=portfolio,
        shared_id=shared_id,
    )
    grant.toolsets.set(toolsets)
    details = {"destination": destination, "read_only": grant.read_only, "toolsets": list(map(str, toolsets))}
    through = {"portfolio": portfolio.slug} if portfolio else {}
    record(actor, "grant.created", grant, tenant=tenant.slug, **details, **through)
    return grant


def _earlier_grants(parts: list[Grant]) -> list[Grant]:
    """Returns the person's other grants to the same app at the same URL.

    Many apps register afresh each time, some on a new port, so a name and a host tell an app as well as its client ID.
    """

    def app_of(each: Grant) -> tuple[str, str | None]:
        return each.client_name, urlsplit(each.destination).hostname

    grant = parts[0]
    same_url = Q(portfolio=grant.portfolio) if grant.portfolio else Q(portfolio=None, tenant=grant.tenant)
    others = locked_grants(Grant.objects.filter(same_url, user=grant.user).exclude(pk__in=[each.pk for each in parts]))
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


def parts_of(grant: Grant) -> QuerySet[Grant]:
    """Returns the grants that share a grant's tokens, itself included."""
    return Grant.objects.filter(shared_id=grant.shared_id) if grant.shared_id else Grant.objects.filter(pk=grant.pk)


@scopes_disabled()  # the app's other parts may be in stores that the actor cannot see
@transaction.atomic
def revoke_grant(grant: Grant, *, actor: Actor, **details: Any) -> None:
    """Ends an app's access to one store. Its tokens end with its last."""
    if actor != grant.user:
        require_role(actor, grant.tenant, Role.OPERATOR)
    for current in locked_grants(Grant.objects.filter(pk=grant.pk)):
        record(actor, "grant.revoked", current, tenant=current.tenant.slug, **details)
        # The app may come back with the same client ID. This also makes two stores that cut it off take turns.
        current.client.save(update_fields=["updated"])
        if current.refresh_token and not parts_of(current).exclude(pk=current.pk).exists():
            RefreshToken.revoke_family(current.refresh_token.token_family)
        current.delete()


@scopes_disabled()
@transaction.atomic
def disconnect_app(grant: Grant, *, actor: Actor, **details: Any) -> None:
    """Ends an app's access to every store that shares this grant's tokens."""
    for part in locked_grants(parts_of(grant)):
        revoke_grant(part, actor=actor, **details)


@scopes_disabled()
def revoke_by_token(secret: str) -> None:
    """Revokes the grants behind an access or refresh token, for its app. Holding the token is proof enough."""
    digest = digest_of(secret)
    tokens = RefreshToken.objects.filter(Q(token_checksum=digest) | Q(access_token__token_checksum=digest))
    if grant := Grant.objects.filter(refresh_token__token_family__in=tokens.values("token_family")).first():
        disconnect_app(grant, actor=str(grant))


def locked_grants(grants: QuerySet[Grant]) -> list[Grant]:
    """Locks the stores of `grants`, always in one order, and reads the grants again. Every change locks first."""
    stores = Tenant.objects.filter(pk__in=grants.values("tenant")).order_by("pk").select_for_update(no_key=True)
    return list(grants.filter(tenant__in=list(stores.values_list("pk", flat=True))))


def update_grants(grants: list[Grant], **values: Any) -> None:
    """Gives an app's locked grants their new code or token, in as few queries for 500 stores as for one."""
    Grant.objects.filter(pk__in=[grant.pk for grant in grants]).update(**values)
    Tenant.touch(pk__in=[grant.tenant_id for grant in grants])


@scopes_disabled()
@transaction.atomic
def revalidate_grants(**filters: Any) -> None:
    """Revokes or narrows the grants whose person lost access, so that regaining it brings no token back."""
    if not (grants := Grant.objects.filter(**filters)).exists():  # as in most stores, and a bulk change saves hundreds
        return
    for grant in grants.exclude(pk__in=valid_grants()):
        revoke_grant(grant, actor=PORTARIA)
    for grant in grants.filter(read_only=False).exclude(holds_role("user", Role.OPERATOR)):
        for current in locked_grants(grants.filter(pk=grant.pk)):
            _narrow_grant(current, actor=PORTARIA, read_only=True)


def tidy_grants() -> None:
    """Clears expired codes and tokens, the grants that they leave empty, and clients that nobody uses."""
    revalidate_grants()
    clear_expired()
    Grant.objects.filter(code=None, refresh_token=None).delete()
    Application.objects.filter(grants=None, updated__lt=timezone.now() - idle_limit()).delete()
