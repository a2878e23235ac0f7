"""Checks a person's role in a store.

A viewer sees. An operator also chooses tools, makes keys, uses the playground and decides approvals. An owner
also sets credentials, policies, quotas and staff, enables restricted tools, and suspends or closes the store.
A superuser owns every store. An approver decides requests and reads the changes report, and is no viewer.
"""

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet
from django_scopes import scopes_disabled

from common.audit import Actor
from tenants.models import Membership, Role, Tenant

DECIDERS = (Role.APPROVER, Role.OPERATOR, Role.OWNER)


@scopes_disabled()
def roles_of(user: User) -> dict[int, Role]:
    """Returns a person's roles by tenant id. A superuser with no membership has none."""
    rows = Membership.objects.filter(user=user, user__is_active=True).values_list("tenant_id", "role")
    return {tenant_id: Role(role) for tenant_id, role in rows}


def stores_of(user: User, role: int = Role.VIEWER) -> QuerySet[Tenant]:
    """Returns the stores in which a person has at least `role`. Every list of stores starts here."""
    if user.is_superuser:
        return Tenant.objects.all()
    return Tenant.objects.filter(memberships__user=user, memberships__role__gte=role)


def has_role(actor: Actor, tenant: Tenant, role: int) -> bool:
    if isinstance(actor, str):
        return True
    return actor.is_active and (actor.is_superuser or stores_of(actor, role).filter(pk=tenant.pk).exists())


def stores_decided_by(user: User) -> QuerySet[Tenant]:
    """Returns the stores whose requests a person may decide: as their approver, operator or owner."""
    if user.is_superuser:
        return Tenant.objects.all()
    return Tenant.objects.filter(memberships__user=user, memberships__role__in=DECIDERS)


def may_decide(actor: Actor, tenant: Tenant) -> bool:
    return isinstance(actor, str) or (actor.is_active and stores_decided_by(actor).filter(pk=tenant.pk).exists())


def holds_role(person: str, role: Role) -> Q:
    """Returns a filter for the rows whose `person` field names someone with at least `role` in the row's store."""
    member = Exists(Membership.objects.filter(tenant=OuterRef("tenant"), user=OuterRef(person), role__gte=role))
    return Q(**{f"{person}__is_active": True}) & (Q(**{f"{person}__is_superuser": True}) | Q(member))


def require_role(actor: Actor, tenant: Tenant, role: Role) -> None:
    if not has_role(actor, tenant, role):
        raise PermissionDenied


def may_add_stores(actor: Actor) -> bool:
    return isinstance(actor, str) or actor.has_perm("tenants.add_tenant")
