"""Sets up APIs, stores and keys through the product's own functions."""

import itertools
import json

from django_scopes import scopes_disabled

from common.audit import COMMAND_LINE
from tenants.config.apply import apply_file
from tenants.models import Tenant
from tenants.staff.keys import create_key
from tenants.staff.portfolio_keys import create_portfolio_key
from tenants.stores.portfolios import create_portfolio
from tests.support import documents
from tests.support.serving import Agent, Gateway


def secret_of(slug):
    return f"planted-secret-of-{slug}"


class World:
    def __init__(self, folder, upstream):
        self.folder, self.upstream = folder, upstream
        self._gateway, self._numbers = None, itertools.count(1)

    def write(self, name, content):
        path = self.folder / name
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return path

    @scopes_disabled()
    def apply(self, config):
        notes = apply_file(self.write("portaria.yaml", config), actor=COMMAND_LINE)
        self.settle()
        return notes

    def add_api(self, slug="shop", document=None, **settings):
        source = self.write(f"{slug}.json", document or documents.shop())
        self.apply({"apis": {slug: {"source": str(source), **settings}}})

    def add_store(self, slug="acme", api="shop", connection=None, **settings):
        """A store with every tool listed and every write allowed, whose requests go to the upstream."""
        connection = {"credentials": {"key": secret_of(slug)}} if connection is None else connection
        connections = {api: {"send_to": self.upstream.url} | connection}
        store = {"enable": ["*"], "listing": "direct", "writes": "allow", "connections": connections}
        return self.change_store(slug, **store | settings)

    def change_store(self, slug="acme", **settings):
        self.apply({"tenants": {slug: settings}})
        return Tenant.objects.get(slug=slug)

    @scopes_disabled()
    def agent(self, slug="acme", **options):
        """An MCP client with a new key."""
        store = Tenant.objects.get(slug=slug)
        _, secret = create_key(store, f"agent {next(self._numbers)}", actor=COMMAND_LINE, **options)
        self.gateway.settle()
        return Agent(f"{self.gateway.url}/t/{slug}/mcp", secret)

    @scopes_disabled()
    def add_portfolio(self, slug, *stores):
        portfolio = create_portfolio(slug, "", Tenant.objects.filter(slug__in=stores), actor=COMMAND_LINE)
        self.settle()
        return portfolio

    @scopes_disabled()
    def portfolio_agent(self, portfolio, actor=COMMAND_LINE, **options):
        """An MCP client with a new key of a portfolio."""
        _, secret = create_portfolio_key(portfolio, f"agent {next(self._numbers)}", actor=actor, **options)
        self.gateway.settle()
        return Agent(f"{self.gateway.url}/p/{portfolio.slug}/mcp", secret)

    @property
    def gateway(self):
        """Started on first use, so a test can change settings before."""
        self._gateway = self._gateway or Gateway()
        return self._gateway

    def settle(self):
        if self._gateway:
            self._gateway.settle()

    def stop(self):
        if self._gateway:
            self._gateway.stop()
        self._gateway = None
