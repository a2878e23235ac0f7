from tests.specs.refresh.fixtures import shop, source, use_pack

__all__ = ["shop", "source", "use_pack"]
