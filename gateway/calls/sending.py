"""What an admitted call sends with."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import ParamSpec, TypeVar

from gateway.call_log.writer import Entry
from gateway.quotas.claims import Claim
from gateway.quotas.local import LocalQuotas
from specs.compiler.definition import Definition
from specs.outbound.upstream import Outbound

P = ParamSpec("P")
T = TypeVar("T")
LARGE = 100_000  # bytes; working on more than this would hold up other calls


@dataclass(slots=True)
class Sender:
    """The client, the quota claim, the log row and the deadline that all requests of one call share."""

    outbound: Outbound
    quotas: LocalQuotas
    claim: Claim
    entry: Entry
    ends: float  # on the monotonic clock

    async def pace(self, definition: Definition) -> None:
        """Waits for one request's turn under the upstream's limits."""
        await self.quotas.pace(self.claim, definition, self.ends)


async def worked_out(size: int, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Does work on `size` bytes, off the event loop if they are many."""
    return await asyncio.to_thread(work, *args, **kwargs) if size > LARGE else work(*args, **kwargs)
