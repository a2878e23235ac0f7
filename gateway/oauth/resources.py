"""The MCP URLs that an app can ask for: a store's or a portfolio's."""

import re
from dataclasses import dataclass

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet

from gateway.models.grants import oauth_stores
from tenants.access.roles import stores_of
from tenants.models import Portfolio, Role, Tenant


@dataclass(frozen=True)
class Resource:
    """An MCP URL, whether or not anything is behind it."""

    kind: str  # as in its path: `t` for a store, `p` for a portfolio
    slug: str

    @classmethod
    def at(cls, url: str) -> "Resource | None":
        named = re.fullmatch(rf"{re.escape(settings.PUBLIC_URL)}/([tp])/([a-z0-9_-]+)/mcp", url)
        return cls(named[1], named[2]) if named else None

    @property
    def url(self) -> str:
        return f"{settings.PUBLIC_URL}/{self.kind}/{self.slug}/mcp"

    @property
    def is_portfolio(self) -> bool:
        return self.kind == "p"

    def portfolio(self) -> Portfolio | None:
        return Portfolio.objects.get(slug=self.slug) if self.is_portfolio else None

    def stores(self) -> QuerySet[Tenant]:
        """Returns its stores that accept OAuth."""
        stores = oauth_stores()
        return stores.filter(portfolios__slug=self.slug) if self.is_portfolio else stores.filter(slug=self.slug)

    def stores_of(self, user: User) -> dict[Tenant, bool]:
        """Returns its stores that a person can connect an app to, and whether they may write in each."""
        operated = set(stores_of(user, Role.OPERATOR).values_list("pk", flat=True))
        return {store: store.pk in operated for store in self.stores().filter(pk__in=stores_of(user))}
