"""Ends the keys, invitations and sessions of a person who is removed, demoted or deactivated.

It follows the models' signals, so that it holds for the admin, the API, a command and the shell alike.
"""

from functools import partial
from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import signals
from django.utils import timezone
from django_scopes import scopes_disabled

from common.audit import PORTARIA, record
from tenants.access.roles import holds_role
from tenants.models import Invitation, Key, Membership, Person, Role, Tenant
from tenants.staff.invitations import bar_from_invitations, cancel_invitation, cancel_invitations_to
from tenants.staff.keys import keys_ending_with, people_hold, revoke_key
from tenants.staff.portfolio_keys import extend_keys
from tenants.staff.tokens import revoke_tokens_of


def watch_people() -> None:
    for model in (User, Person):
        signals.pre_save.connect(_lower_email, model)
        signals.pre_save.connect(_person_saving, model)
        signals.post_save.connect(_person_saved, model)
        signals.pre_delete.connect(_person_deleted, model)
    signals.pre_save.connect(_role_saving, Membership)
    signals.post_save.connect(_role_saved, Membership)
    signals.post_delete.connect(_role_deleted, Membership)


def end_sessions(user_id: int) -> None:
    # Django keeps no index of sessions by person; an agency has few enough to read them all.
    live = Session.objects.filter(expire_date__gt=timezone.now())
    own = [session.pk for session in live if session.get_decoded().get(SESSION_KEY) == str(user_id)]
    Session.objects.filter(pk__in=own).delete()


@scopes_disabled()
def end_lost_access() -> None:
    """Revokes or limits the keys and invitations that grant more than their owners or makers now have.

    This is final: a person's return or promotion brings nothing back.
    """
    keys = Key.objects.filter(revoked_at=None)
    invitations = Invitation.objects.exclude(holds_role("invited_by", Role.OWNER))
    _end(list(keys.exclude(people_hold(Role.VIEWER))), list(invitations))
    for key in keys.filter(read_only=False).exclude(people_hold(Role.OPERATOR)):
        _limit_to_reads(key)


@transaction.atomic
def _limit_to_reads(key: Key) -> None:
    key.read_only = True
    key.save(update_fields=["read_only"])
    record(PORTARIA, "key.changed", key, tenant=key.tenant.slug, read_only=[False, True])


def _end(keys: list[Key], invitations: list[Invitation]) -> None:
    with transaction.atomic(savepoint=False):
        for key in keys:
            revoke_key(key, actor=PORTARIA)
        for invitation in invitations:
            cancel_invitation(invitation, actor=PORTARIA)


def _lower_email(instance: User, **_: Any) -> None:
    instance.email = instance.email.lower()  # allauth looks an address up in lower case


def _person_saving(instance: User, update_fields: Any, **_: Any) -> None:
    if update_fields == {"last_login"} or not (stored := User.objects.filter(pk=instance.pk).first()):
        return
    if stored.is_active > instance.is_active or stored.is_superuser > instance.is_superuser:
        bar_from_invitations(stored)


@scopes_disabled()
def _person_saved(instance: User, created: bool, update_fields: Any, **_: Any) -> None:
    if created or update_fields == {"last_login"}:
        return
    end_lost_access()
    Tenant.touch(keys__in=keys_ending_with(instance))  # what a key reaches follows their role
    if not instance.is_active:
        end_sessions(instance.pk)
        revoke_tokens_of(instance, actor=PORTARIA)


@scopes_disabled()
def _person_deleted(instance: User, **_: Any) -> None:
    """Ends a person's keys, invitations and sessions before deletion makes their keys look like a service's."""
    _end(list(keys_ending_with(instance)), [])
    cancel_invitations_to(instance)
    end_sessions(instance.pk)


@scopes_disabled()
def _role_saving(instance: Membership, **_: Any) -> None:
    if instance.pk and Membership.objects.filter(pk=instance.pk, role__gt=instance.role).exists():
        bar_from_invitations(instance.user, tenant=instance.tenant_id)


def _role_saved(instance: Membership, created: bool, **_: Any) -> None:
    if not created:
        end_lost_access()
    for portfolio in instance.tenant.portfolios.order_by("pk"):  # a person's key reaches each store that they join
        # Once the store's lock is released, as a change to the portfolio takes the two in the other order.
        transaction.on_commit(partial(extend_keys, portfolio, [instance.tenant]))


def _role_deleted(instance: Membership, origin: Any, **_: Any) -> None:
    if not issubclass(getattr(origin, "model", type(origin)), User):  # an account that is being deleted needs no bar
        bar_from_invitations(instance.user, tenant=instance.tenant_id)
    end_lost_access()
    end_sessions(instance.user_id)
