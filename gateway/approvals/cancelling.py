"""Cancels the requests of a store that has closed, and of callers who may no longer write.

It follows the models' signals, so that it holds for the admin, the API, a command and the shell alike.
"""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver
from django.utils import timezone
from django_scopes import scopes_disabled

from common.audit import PORTARIA, record
from gateway.models import Approval, Grant
from gateway.models.grants import valid_grants
from tenants.access.roles import has_role, holds_role
from tenants.models import Key, Membership, Person, Role, Tenant


@scopes_disabled()
def cancel_orphans(**filters: Any) -> None:
    """Cancels the waiting requests whose caller may no longer write."""
    waiting = Approval.objects.filter(status=Approval.Status.PENDING, **filters)
    for store, identity in waiting.order_by().values_list("tenant", "caller_identity").distinct():
        if _may_write(tenant := Tenant.objects.get(pk=store), identity):
            continue
        with transaction.atomic():
            own = waiting.filter(tenant=tenant, caller_identity=identity)
            caller, now = own.values_list("caller", flat=True).first(), timezone.now()
            if count := own.update(status=Approval.Status.CANCELLED, decided_by=PORTARIA, decided_at=now):
                record(PORTARIA, "approval.cancelled", caller, tenant=tenant.slug, requests=count)


def _may_write(tenant: Tenant, identity: str) -> bool:
    kind, _, pk = identity.partition(":")
    if tenant.status == Tenant.Status.CLOSED:
        return False
    if kind == "key":
        key = tenant.keys.filter(pk=pk, revoked_at=None, read_only=False).first()
        return key is not None and not key.is_expired
    if kind == "grant":
        return valid_grants().filter(holds_role("user", Role.OPERATOR), pk=pk, read_only=False).exists()
    user = User.objects.filter(pk=pk).first() if kind == "user" else None
    return user is not None and has_role(user, tenant, Role.OPERATOR)


@receiver(post_save, sender=Tenant)
def _store_saved(instance: Tenant, **_: Any) -> None:
    if instance.status == Tenant.Status.CLOSED:
        cancel_orphans(tenant=instance)


@receiver([post_save, post_delete], sender=Key)
@receiver([post_save, post_delete], sender=Grant)
@receiver([post_save, post_delete], sender=Membership)
def _access_changed(instance: Key | Grant | Membership, created: bool = False, **_: Any) -> None:
    if not created:
        cancel_orphans(tenant=instance.tenant_id)


@receiver([post_save, post_delete], sender=User)
@receiver([post_save, post_delete], sender=Person)
def _person_changed(created: bool = False, update_fields: frozenset[str] | None = None, **_: Any) -> None:
    if not created and update_fields != frozenset({"last_login"}):
        cancel_orphans()
