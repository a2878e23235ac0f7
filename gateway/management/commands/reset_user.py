"""`portaria reset_user`: lets a locked-out person sign in again."""

from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from common.audit import COMMAND_LINE
from common.errors import ConfigError
from gateway.management import base
from gateway.models import Grant
from gateway.oauth.grants import revoke_grant
from tenants.staff.people import reset_person


class Command(base.Command):
    help = "Lets a locked-out person in: prints a new password, turns off their two-factor and clears the throttle."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="their username")

    def handle(self, *, name: str, **options: Any) -> None:
        # Never by email: whoever sent an invitation chose the address, so it may name the wrong account.
        if (user := User.objects.filter(username=name).first()) is None:
            names = ", ".join(User.objects.order_by("username").values_list("username", flat=True))
            raise ConfigError(f"Nobody has the username {name}. The usernames are: {names or 'none'}.")
        with transaction.atomic():
            password = reset_person(user, actor=COMMAND_LINE)
            for grant in Grant.objects.filter(user=user):  # whoever took the account over may have connected an app
                revoke_grant(grant, actor=COMMAND_LINE)
        self.stdout.write(password)
        self.stderr.write(f"That is the new password of {user}. Two-factor is off; sessions, tokens and apps ended.")
        if not user.is_active:
            self.stderr.write("The account is inactive. A superuser can activate it under People.")
