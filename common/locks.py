"""Locks between processes that end with the process holding them."""

import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connections
from filelock import FileLock, Timeout

from common.errors import PortariaError


class Busy(PortariaError):
    pass


@contextmanager
def exclusive(name: str, refusal: str, seconds: float = 0) -> Iterator[None]:
    """Waits up to `seconds` for the lock, then raises Busy."""
    if settings.EMBEDDED:
        try:
            held = FileLock(settings.DATA_DIR / f"{name}.lock").acquire(timeout=seconds)
        except Timeout:
            raise Busy(refusal) from None
        with held:
            yield
        return
    own, deadline = connections.create_connection("default"), time.monotonic() + seconds
    try:
        with own.cursor() as cursor:
            while not cursor.execute("SELECT pg_try_advisory_lock(%s)", [zlib.crc32(name.encode())]).fetchone()[0]:
                if time.monotonic() >= deadline:
                    raise Busy(refusal)
                time.sleep(0.1)
        yield
    finally:
        own.close()


def lock_until_commit(name: str) -> None:
    """Makes transactions that give the same name take turns. On SQLite they all do."""
    if not settings.EMBEDDED:
        with connections["default"].cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [zlib.crc32(name.encode())])
