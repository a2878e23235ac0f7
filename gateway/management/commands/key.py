"""`portaria key`: creates or revokes a store's key."""

from argparse import ArgumentParser
from typing import Any

from common.audit import COMMAND_LINE
from common.errors import ConfigError
from gateway.management import base
from tenants.models import Tenant
from tenants.staff.keys import create_key, revoke_key


class Command(base.Command):
    help = "Creates or revokes a store's key."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="prints the key, which cannot be shown again")
        create.add_argument("tenant")
        create.add_argument("--name", required=True, help="who or what will use it")
        revoke = actions.add_parser("revoke")
        revoke.add_argument("tenant")
        revoke.add_argument("name")

    def handle(self, *, action: str, tenant: str, name: str, **options: Any) -> None:
        if (store := Tenant.objects.filter(slug=tenant).first()) is None:
            raise ConfigError(f"There is no store named {tenant}. `portaria export` lists them.")
        if action == "create":
            self.stdout.write(create_key(store, name, actor=COMMAND_LINE)[1])
            return
        live = {key.name: key for key in store.keys.filter(revoked_at=None, portfolio=None)}
        if name not in live:
            raise ConfigError(f"{tenant} has no live key named {name}. It has: {', '.join(live) or 'none'}.")
        revoke_key(live[name], actor=COMMAND_LINE)
        self.stderr.write(f"Revoked {name}.")
