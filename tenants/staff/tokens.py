"""Creates, checks and revokes the tokens that open the management API."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from common.audit import Actor, assign, record, require_superuser
from common.errors import ConfigError
from tenants.models import StaffToken
from tenants.staff.keys import digest_of

USUAL_DAYS, MOST_DAYS = 90, 365
_NOTE_USE_EVERY = timedelta(minutes=1)


def live_tokens() -> QuerySet[StaffToken]:
    return StaffToken.objects.filter(revoked_at=None, expires_at__gt=timezone.now())


@transaction.atomic
def create_token(user: User, name: str, days: int = USUAL_DAYS, *, actor: Actor) -> tuple[StaffToken, str]:
    """Creates a staff token, and returns it with its secret. Only a command can make one for someone else."""
    if not isinstance(actor, str) and actor != user:
        raise PermissionDenied
    if not (user.is_active and user.is_staff):
        raise ConfigError(_("%(name)s cannot sign in, and so cannot have a token.") % {"name": user})
    if not 0 < days <= MOST_DAYS:
        raise ConfigError(_("A token lasts from 1 to %(most)s days.") % {"most": MOST_DAYS}, field="days")
    secret = f"prs_{secrets.token_urlsafe(32)}"
    expires_at = timezone.now() + timedelta(days=days)
    token = StaffToken(user=user, prefix=secret[:10], digest=digest_of(secret), expires_at=expires_at)
    assign(token, {"name": name.strip()})
    token.save()
    record(actor, "token.created", token, owner=str(user), expires_at=expires_at.isoformat(timespec="seconds"))
    return token, secret


def use_token(secret: str) -> StaffToken | None:
    """Returns the live staff token that has this secret, or None, and records its use."""
    working = live_tokens().filter(user__is_active=True, user__is_staff=True)
    token, now = working.filter(digest=digest_of(secret)).select_related("user").first(), timezone.now()
    if token and (token.last_used_at is None or now - token.last_used_at > _NOTE_USE_EVERY):
        StaffToken.objects.filter(pk=token.pk).update(last_used_at=now)
    return token


@transaction.atomic
def revoke_token(token: StaffToken, *, actor: Actor) -> None:
    if actor != token.user:
        require_superuser(actor)
    if StaffToken.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        record(actor, "token.revoked", token, owner=str(token.user))


def revoke_tokens_of(user: User, *, actor: Actor) -> None:
    for token in live_tokens().filter(user=user):
        revoke_token(token, actor=actor)
