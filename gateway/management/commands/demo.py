"""`portaria demo`: serves two sample stores."""

from argparse import ArgumentParser
from contextlib import ExitStack, suppress
from typing import Any

from django.conf import settings
from django.urls import reverse
from django_scopes import scopes_disabled

from gateway.demo.setup import ADMIN, admin_password, agent_key, open_stores, sample_portfolio
from gateway.endpoint.server import serve
from gateway.management import base
from tenants.admin.clients import claude_command
from tenants.tools.selection import explain_gaps


class Command(base.Command):
    help = "Serves two sample stores, in a data folder of their own. It needs no network and no account."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")

    def handle(self, *, port: int, **options: Any) -> None:
        # Set up only once the server's lock is held: a second demo must not take the first one's connections.
        # Ctrl-C is the usual way to end it, which `make` must not report as an error.
        with suppress(KeyboardInterrupt), ExitStack() as stack:
            serve("127.0.0.1", port, 1, lambda: self.set_up(stack))

    @scopes_disabled()
    def set_up(self, stack: ExitStack) -> None:
        stores = stack.enter_context(open_stores())
        lines = [
            f"Admin:    {settings.PUBLIC_URL}/admin/",
            f"User:     {ADMIN}",
            f"Password: {admin_password() or '(the one that you chose)'}",
        ]
        for store in stores:
            lines += [
                f"\n{store.name} {explain_gaps(store)} Its quota is {store.per_minute:,} calls a minute.",
                f"  {claude_command(store, agent_key(store))}",
            ]
        if portfolio := sample_portfolio():
            lines += [
                f"\n{portfolio} is a portfolio: one URL and one key for its stores.",
                f"  {claude_command(portfolio, agent_key(portfolio))}",
                '  Ask it: "Which three products are lowest in stock in each of our stores?"',
            ]
        lines += [
            "\nPaste a line into a terminal, or give its URL and header to any MCP client.",
            'Then ask: "Which coffee orders are paid but not shipped?"',
            'Or, for a whole report from one recipe: "What did the coffee store sell this week, and what sold best?"',
            "\nTo see many changes reviewed, approved and undone at once:",
            '  1. Ask: "Raise every price in the coffee store by 8%." The agent proposes them all as one request.',
            f"  2. Open {settings.PUBLIC_URL}{reverse('admin:gateway_approval_changelist')} and choose the request.",
            "  3. Leave out the unusual rows, which would pass their list price, and approve the rest.",
            "  4. Choose Undo on the same page, and the old prices are back.\n",
            f"Ctrl-C stops the demo. To start afresh, delete {settings.DATA_DIR}",
        ]
        self.stdout.write("\n".join(lines))
        self.stdout.flush()
