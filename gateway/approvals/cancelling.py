"""Cancels the requests of a store that has closed, and of callers who may no longer write.

It follows the models' signals, so that it holds for the admin, the API, a command and the shell alike.
"""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver
from django_scopes import scopes_disabled

from common.audit import PORTARIA, record
from gateway.models import Approval, Grant
from gateway.models.approvals import OPEN
from gateway.models.grants import valid_grants
from tenants.access.roles import has_role, holds_role, may_decide
from tenants.models import Key, Membership, Person, Role, Tenant


@scopes_disabled()
def cancel_orphans(**filters: Any) -> None:
    """Cancels the open sets whose caller may no longer write. One that is running finds that out by itself."""
    idle = Approval.objects.filter(status__in=OPEN, **filters).exclude(status=Approval.Status.RUNNING)
    verdicts: dict[tuple[int, str, bool], bool] = {}
    for approval in idle.select_related("tenant"):
        if (key := (approval.tenant_id, approval.caller_identity, approval.is_undo)) not in verdicts:
            verdicts[key] = may_write(approval)
        if not verdicts[key]:
            with transaction.atomic():
                if idle.filter(pk=approval.pk).update(status=approval.ending(Approval.Status.CANCELLED)):
                    details = {"tenant": approval.tenant.slug, "request": str(approval.uid)}
                    record(PORTARIA, "approval.cancelled", approval.tool or approval.title, **details)


def may_write(approval: Approval) -> bool:
    """Tells whether a set could still be sent in its caller's name."""
    tenant, (kind, _, pk) = Tenant.objects.get(pk=approval.tenant_id), approval.caller_identity.partition(":")
    if tenant.status == Tenant.Status.CLOSED:
        return False
    if kind == "key":
        key = tenant.keys.filter(pk=pk, revoked_at=None, read_only=False).first()
        return key is not None and not key.is_expired
    if kind == "grant":
        return valid_grants().filter(holds_role("user", Role.OPERATOR), pk=pk, read_only=False).exists()
    if kind != "user" or (user := User.objects.filter(pk=pk).first()) is None:
        return False
    return may_decide(user, tenant) if approval.is_undo else has_role(user, tenant, Role.OPERATOR)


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
