import pytest

from specs.compiler import packs
from specs.compiler.packs import Pack
from tests.specs.refresh.support import Source


@pytest.fixture
def source(world, unscoped):
    """Not imported yet."""
    source = Source(world)
    yield source
    source.server.stop()


@pytest.fixture
def shop(source):
    source.add()
    return source


@pytest.fixture
def use_pack(monkeypatch):
    """Makes `sample` the only pack. It exists in this process only."""

    def use(**content):
        pack = Pack.model_validate({"name": "sample", "title": "Sample"} | content)
        monkeypatch.setattr(packs, "pack_names", lambda: ["sample"])
        monkeypatch.setattr(packs, "read_pack", lambda folder: pack)
        packs.load_pack.cache_clear()

    yield use
    packs.load_pack.cache_clear()
