import pytest
from django.core.cache import cache

from specs.refresh import background
from tests.gateway.api.support import Script


@pytest.fixture(autouse=True)
def fresh_throttle(transactional_db):
    cache.clear()  # its table is no model's, so it outlives a test


@pytest.fixture
def script(scene):
    return lambda person: Script.of(scene.people[person])


@pytest.fixture(autouse=True)
def started(monkeypatch):
    """The commands that would have run in a child process. None does."""
    commands = []
    monkeypatch.setattr(background, "in_child_process", lambda *command: commands.append(command))
    return commands
