"""Puts what people change in their own sign-in into the audit trail."""

from typing import Any

from allauth.account.signals import password_changed
from allauth.mfa.models import Authenticator
from allauth.mfa.signals import authenticator_added, authenticator_removed, authenticator_reset
from django.contrib.auth.models import User
from django.dispatch import Signal, receiver

from common.audit import record


@receiver(password_changed)
def _password_changed(user: User, **_: Any) -> None:
    record(user, "person.password_changed", user)


@receiver([authenticator_added, authenticator_removed])
def _two_factor_switched(signal: Signal, user: User, authenticator: Authenticator, **_: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:  # recovery codes come and go with it
        record(user, "person.two_factor_on" if signal is authenticator_added else "person.two_factor_off", user)


@receiver(authenticator_reset)
def _codes_replaced(user: User, **_: Any) -> None:
    record(user, "person.codes_replaced", user)
