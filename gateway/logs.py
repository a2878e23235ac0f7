"""Request ids, and the log lines that carry them."""

import logging
import random
import time
from contextvars import ContextVar
from uuid import UUID

request_id: ContextVar[UUID | None] = ContextVar("request_id", default=None)


def new_id() -> UUID:
    """In time order, which keeps the call log's index compact. It is no secret."""
    return UUID(int=time.time_ns() // 1_000_000 << 80 | random.getrandbits(80))


class WithRequestId(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        if not hasattr(record, "request_id"):
            record.request_id = request_id.get()
        return True
