import pytest
from django.contrib.auth.models import User

from gateway.models import Call
from tests.gateway.writes.shop import Shop, description, held, pairs


@pytest.fixture
def shop(world, upstream, unscoped):
    world.add_api(document=description(), overlay=str(world.write("pairs.json", pairs())))
    world.add_store(name="Acme Store")
    return Shop(upstream)


@pytest.fixture
def agent(shop, world):
    return world.agent()


@pytest.fixture
def boss(shop):
    return User.objects.create_superuser("boss", "boss@example.test")


@pytest.fixture
def ask(world, agent):
    """Makes a call in a store that holds every write, and returns its request."""
    world.change_store(writes="approve")

    def ask(tool, /, by=agent, **arguments):
        return held(by.call(tool, **arguments))

    return ask


@pytest.fixture
def write(world, agent):
    """Makes a call that succeeds, and returns its row of the log."""

    def write(tool, /, **arguments):
        answer = agent.call(tool, **arguments)
        assert not answer.is_error, answer.text
        world.settle()
        return Call.objects.latest("at")

    return write
