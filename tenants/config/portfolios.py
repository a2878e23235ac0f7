"""Applies and exports the `portfolios` section of a configuration file."""

from typing import Any

from common.audit import Actor
from tenants.config.format import PortfolioConfig
from tenants.models import Portfolio
from tenants.stores.portfolios import create_portfolio, rename_portfolio, set_stores, stores_named


def apply_portfolio(slug: str, config: PortfolioConfig, actor: Actor) -> None:
    if (portfolio := Portfolio.objects.filter(slug=slug).first()) is None:
        create_portfolio(slug, config.name, stores_named(config.tenants, actor), actor=actor)
    else:
        if "name" in config.given():
            rename_portfolio(portfolio, config.name, actor=actor)
        if "tenants" in config.given():
            set_stores(portfolio, stores_named(config.tenants, actor), actor=actor)


def exported_portfolios() -> dict[str, Any]:
    return {
        each.slug: ({"name": each.name} if each.name else {})
        | {"tenants": sorted(store.slug for store in each.tenants.all())}
        for each in Portfolio.objects.prefetch_related("tenants")
    }
