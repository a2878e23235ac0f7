from common.audit import COMMAND_LINE
from tenants.models import Key
from tenants.staff.portfolio_keys import create_portfolio_key
from tenants.stores.portfolios import create_portfolio
from tests.gateway.admin.access import Rule


def portfolio_key(scene):
    """A service's key of a portfolio whose one store is `scene.store`."""
    if key := Key.objects.exclude(portfolio=None).first():
        return key
    portfolio = create_portfolio("agency", "Around Acme", [scene.store], actor=COMMAND_LINE)
    return create_portfolio_key(portfolio, "acme agent", actor=COMMAND_LINE)[0].first


def of_portfolio(scene):
    return [portfolio_key(scene).portfolio_id]


def beside_a_portfolio(scene):
    portfolio_key(scene)
    return []


RULES = {
    "admin:portfolios": Rule("stranger", arguments=beside_a_portfolio),
    "admin:portfolio_add": Rule("stranger"),  # it offers only the stores that they own
    "admin:portfolio": Rule("viewer", arguments=of_portfolio),
    "admin:portfolio_stores_add": Rule("owner", arguments=of_portfolio),
    "admin:portfolio_stores_remove": Rule("owner", arguments=of_portfolio),
    "admin:portfolio_rename": Rule("owner", arguments=of_portfolio),
    "admin:portfolio_delete": Rule("owner", arguments=of_portfolio),
    "admin:portfolio_key_add": Rule("operator", arguments=of_portfolio),
    "admin:portfolio_key_revoke": Rule(
        "operator", arguments=lambda scene: [*of_portfolio(scene), portfolio_key(scene).shared_id]
    ),
}
