"""Runs ORM work off the event loop. Outside Django's request handler, threads and connections are ours to manage."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from django.db import Error, connection, connections
from django_scopes import scope

P = ParamSpec("P")
T = TypeVar("T")


class DatabaseThread:
    """One thread with one connection, which is opened anew after a failure."""

    def __init__(self, name: str, seconds: float | None = None) -> None:
        """Work that takes longer than `seconds` raises TimeoutError, though it may still finish."""
        self._seconds = seconds
        self._executor = ThreadPoolExecutor(1, f"portaria-{name}")

    async def run(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        def work() -> T:
            if connection.connection and not connection.is_usable():  # a restart or an idle timeout closed it
                connection.close()
            try:
                with scope(tenant=None):
                    return function(*args, **kwargs)
            except Error:
                connection.close()
                raise

        return await asyncio.wait_for(asyncio.wrap_future(self._executor.submit(work)), self._seconds)

    async def close(self) -> None:
        await asyncio.wrap_future(self._executor.submit(connections.close_all))
        self._executor.shutdown()
