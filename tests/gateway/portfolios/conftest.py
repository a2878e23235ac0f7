import pytest

from tests.gateway.portfolios.support import store_of
from tests.support.upstream import Answer


@pytest.fixture
def agency(world, upstream, unscoped):
    """A portfolio of acme, bolt and cafe, without the store named other. Each answers with its own slug."""
    world.add_api()
    for slug in ("acme", "bolt", "cafe", "other"):
        world.add_store(slug)
    upstream.handler = lambda sent: Answer({"name": store_of(sent)})
    return world.add_portfolio("agency", "acme", "bolt", "cafe")


@pytest.fixture
def group(world, agency):
    return world.portfolio_agent(agency)
