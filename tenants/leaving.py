"""Ends the keys, invitations and sessions of someone who has lost their place.

It follows the models' signals, so that it holds for the admin, the API, a command and the shell alike.
"""

from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import signals
from django.utils import timezone
from django_scopes import scopes_disabled

from specs.audit import PORTARIA
from tenants.invitations import cancel_invitation
from tenants.keys import revoke_key
from tenants.models import Invitation, Key, Membership, Person, Role
from tenants.roles import holds_role
from tenants.tokens import revoke_tokens_of


def watch_people() -> None:
    for model in (User, Person):
        signals.pre_save.connect(_lower_email, model)
        signals.post_save.connect(_person_saved, model)
        signals.pre_delete.connect(_person_deleted, model)
    signals.post_save.connect(_role_saved, Membership)
    signals.post_delete.connect(_role_deleted, Membership)


def end_sessions(user_id: int) -> None:
    # Django keeps no index of sessions by person; an agency has few enough to read them all.
    live = Session.objects.filter(expire_date__gt=timezone.now())
    own = [session.pk for session in live if session.get_decoded().get(SESSION_KEY) == str(user_id)]
    Session.objects.filter(pk__in=own).delete()


@scopes_disabled()
def end_lost_access() -> None:
    """Ends every key whose person is off its store's staff, and every invitation whose sender is no owner."""
    keys = Key.objects.filter(revoked_at=None, owner__isnull=False).exclude(holds_role("owner", Role.VIEWER))
    _end(list(keys), list(Invitation.objects.exclude(holds_role("invited_by", Role.OWNER))))


def _end(keys: list[Key], invitations: list[Invitation]) -> None:
    with transaction.atomic(savepoint=False):
        for key in keys:
            revoke_key(key, actor=PORTARIA)
        for invitation in invitations:
            cancel_invitation(invitation, actor=PORTARIA)


def _lower_email(instance: User, **_: Any) -> None:
    instance.email = instance.email.lower()  # allauth looks an address up in lower case


def _person_saved(instance: User, created: bool, update_fields: Any, **_: Any) -> None:
    if created or update_fields == {"last_login"}:
        return
    end_lost_access()
    if not instance.is_active:
        end_sessions(instance.pk)
        revoke_tokens_of(instance, actor=PORTARIA)


@scopes_disabled()
def _person_deleted(instance: User, **_: Any) -> None:
    """Before the row goes: afterwards their keys would pass for a service's. Invitations go with the row."""
    _end(list(Key.objects.filter(revoked_at=None, owner=instance)), [])
    end_sessions(instance.pk)


def _role_saved(created: bool, **_: Any) -> None:
    if not created:
        end_lost_access()


def _role_deleted(instance: Membership, **_: Any) -> None:
    end_lost_access()
    end_sessions(instance.user_id)
