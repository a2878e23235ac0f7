"""Shapes an upstream's reply into the text that an agent reads."""

from http import HTTPStatus
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from common.network.client import Reply
from gateway.calls.results import scrolling
from gateway.calls.results.rendering import Audience, ReplyText, SuccessText
from gateway.models import Outcome
from gateway.outcomes import Result, with_notes
from specs.compiler.operation import Operation
from specs.outbound.retries import retry_after

__all__ = ["UNKNOWN_OUTCOME", "Audience", "shape", "succeeded"]

UNKNOWN_OUTCOME = (
    "The outcome is unknown: the write may or may not have happened. Check with a read before repeating it."
)
_PARTLY_DONE = (
    "Failed entries: {:,}. Any others may have been applied, so do not repeat the whole write: "
    "check with a read, and send only those that failed."
)
_ERROR_ROOM = 4_000
_PHRASES = {status.value: f" {status.phrase}" for status in HTTPStatus}


def succeeded(reply: Reply, operation: Operation) -> bool:
    """Tells whether the upstream did all that the call asked."""
    if reply.ok:
        return not _reported_failure(reply, operation)
    # After a write, 303 says where its result is, and 304 that the record was already as asked.
    return reply.status in (303, 304) and operation.risk != "read"


def _reported_failure(reply: Reply, operation: Operation) -> Any:
    """Returns what `fails_when` finds in a 2xx reply: a list of a batch's failed entries, or any other true value."""
    if not operation.fails_when or (content := reply.read()).kind != "json":
        return None
    try:
        return jmespath.search(operation.fails_when, content.value)
    except (JMESPathError, TypeError):  # the reply has another shape than the one that reports a failure
        return None


def shape(reply: Reply, operation: Operation, audience: Audience) -> Result:
    if succeeded(reply, operation):
        shown = SuccessText(reply, operation, audience, audience.characters)
        return Result(with_notes(shown.body() or f"Done: status {reply.status}, with no content.", shown.notes))
    outcome, advice = _failure(reply, operation, audience)
    phrase = ", but its reply reports a failure" if reply.ok else _PHRASES.get(reply.status, "")
    status = f"The upstream answered {reply.status}{phrase}"
    room = min(_ERROR_ROOM, audience.characters) - len(status) - 2
    failed = ReplyText(reply, operation, audience, room, [*filter(None, [advice])])
    body = failed.body()
    return Result(with_notes(f"{status}: {body}" if body else f"{status}.", failed.notes), outcome, status)


def _failure(reply: Reply, operation: Operation, audience: Audience) -> tuple[Outcome, str]:
    if reply.ok and operation.risk != "read" and isinstance(failed := _reported_failure(reply, operation), list):
        return Outcome.UNKNOWN, _PARTLY_DONE.format(len(failed))
    if reply.status == 401:
        return Outcome.REJECTED, "The store's credentials were not accepted. Its staff must check them in Portaria."
    if reply.status == 403 and operation.permissions:
        needed = "; or ".join(operation.permissions[:4])[:400]
        return (
            Outcome.UPSTREAM_ERROR,
            f"The store's credentials may lack the upstream permission that this needs: {needed}.",
        )
    if reply.status >= 500 and operation.risk != "read":
        return Outcome.UNKNOWN, UNKNOWN_OUTCOME
    if (reply.status >= 500 or reply.status == 408 or reply.ok) and scrolling.is_under_way(
        operation, audience.arguments
    ):
        return Outcome.UPSTREAM_ERROR, scrolling.failure_advice(operation)
    if 300 <= reply.status < 400 and "location" in reply.headers:
        place = audience.masker.text(reply.headers["location"], []).partition("?")[0][:200]
        advice = f"The redirect to {place} was not followed."
        if operation.risk != "read" and reply.status < 307:
            return Outcome.UNKNOWN, f"{advice} {UNKNOWN_OUTCOME}"
        return Outcome.UPSTREAM_ERROR, advice
    if wait := retry_after(reply):
        return Outcome.UPSTREAM_ERROR, f"Try again in {wait:,.0f} s."
    return Outcome.UPSTREAM_ERROR, ""
