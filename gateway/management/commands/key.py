"""`portaria key`: creates or revokes a store's or a portfolio's key."""

from argparse import ArgumentParser
from typing import Any

from django_scopes import scopes_disabled

from common.audit import COMMAND_LINE
from common.errors import ConfigError
from gateway.management import base
from tenants.models import Portfolio, Tenant
from tenants.staff.keys import create_key, revoke_key
from tenants.staff.portfolio_keys import create_portfolio_key, revoke_portfolio_key


class Command(base.Command):
    help = "Creates or revokes a store's or a portfolio's key."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="prints the key, which cannot be shown again")
        revoke = actions.add_parser("revoke")
        for action in (create, revoke):
            opens = action.add_mutually_exclusive_group(required=True)
            opens.add_argument("tenant", nargs="?")
            opens.add_argument("--portfolio", help="instead of a store")
        create.add_argument("--name", required=True, help="who or what will use it")
        revoke.add_argument("name")

    @scopes_disabled()
    def handle(self, *, action: str, tenant: str | None, portfolio: str | None, name: str, **options: Any) -> None:
        opened = _named(tenant, portfolio)
        if action == "create":
            self.stdout.write(_create(opened, name))
        else:
            _revoke(opened, name)
            self.stderr.write(f"Revoked {name}.")


def _named(tenant: str | None, portfolio: str | None) -> Tenant | Portfolio:
    if found := Tenant.objects.filter(slug=tenant).first() or Portfolio.objects.filter(slug=portfolio).first():
        return found
    what = f"store named {tenant}" if portfolio is None else f"portfolio named {portfolio}"
    raise ConfigError(f"There is no {what}. `portaria export` lists them.")


def _create(opened: Tenant | Portfolio, name: str) -> str:
    if isinstance(opened, Portfolio):
        return create_portfolio_key(opened, name, actor=COMMAND_LINE)[1]
    return create_key(opened, name, actor=COMMAND_LINE)[1]


def _revoke(opened: Tenant | Portfolio, name: str) -> None:
    portfolio = opened if isinstance(opened, Portfolio) else None
    live = {key.name: key for key in opened.keys.filter(revoked_at=None, portfolio=portfolio)}
    if name not in live:
        raise ConfigError(f"{opened.slug} has no live key named {name}. It has: {', '.join(live) or 'none'}.")
    if portfolio and (shared_id := live[name].shared_id):
        revoke_portfolio_key(portfolio, shared_id, actor=COMMAND_LINE)
    else:
        revoke_key(live[name], actor=COMMAND_LINE)
