"""Keeps work on a large value from holding up other calls."""

import asyncio
from collections.abc import Callable
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
LARGE = 100_000  # bytes


async def worked_out(size: int, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Does work on `size` bytes, off the event loop if they are many."""
    return await asyncio.to_thread(work, *args, **kwargs) if size > LARGE else work(*args, **kwargs)
