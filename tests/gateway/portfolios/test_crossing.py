"""What one store gave must not come out through another."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from common.audit import COMMAND_LINE
from tenants.models import Tenant
from tenants.stores.portfolios import remove_store
from tests.gateway.portfolios.support import store_of
from tests.support.serving import eventually
from tests.support.upstream import Answer

READ_BOTH = """
name = (await call('shop_get_item', {'id': 1}, store='acme'))['name']
await call('shop_get_item', {'id': 1}, store='bolt')
"""


@pytest.fixture
def acme_leaves(agency, world, upstream, settings):
    """Runs a call during which acme, once it has been read, leaves the portfolio."""
    settings.JOB_AFTER_SECONDS, release = 60, threading.Event()
    upstream.handler = lambda sent: (store_of(sent) == "acme" or release.wait(60)) and Answer({"name": "planted"})

    def run(agent, tool, **arguments):
        with ThreadPoolExecutor(1) as thread:
            calling = thread.submit(agent.call, tool, **arguments)
            eventually(lambda: len(upstream.received) == 2)
            remove_store(agency, Tenant.objects.get(slug="acme"), actor=COMMAND_LINE)
            world.settle()
            release.set()
            return calling.result()

    return run


def test_a_failing_script_tells_nothing_of_a_store_that_has_left(group, acme_leaves):
    answer = acme_leaves(group, "run_script", code=READ_BOTH + "print(name)\nraise ValueError(name)")

    assert ("has since left" in answer.text, "planted" in answer.text) == (True, False)
