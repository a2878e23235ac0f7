"""How a read's list is split into pages."""

import msgspec

from specs.compiler.parsing import Strict


class Paging(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A read's paging rule, as it is stored with its operation."""


class PagingRule(Strict):
    """A paging rule, as a pack or an overlay writes it."""

    def compiled(self) -> Paging:
        return Paging(**self.model_dump())
