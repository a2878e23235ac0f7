"""Sends one of a call's requests, and words the failures that leave no reply."""

from functools import partial

from common.network.client import Interrupted, OutboundError, Reply, UnusableReply
from gateway.calls.sending import Sender
from gateway.models import Outcome
from gateway.outcomes import UNKNOWN_OUTCOME, Stop
from gateway.snapshots.store import Offer
from specs.outbound.tokens import SignInRejected
from specs.wire.request import Prepared

_CURSOR_LOST = (
    "It was not repeated, as each use moves its cursor on: a page may be lost, so start again from the first."
)


async def exchange(sender: Sender, offer: Offer, prepared: Prepared, *, read: bool) -> Reply:
    """Returns the upstream's reply, whatever its status. Raises Stop where there is none."""
    operation, entry = offer.tool.operation, sender.entry
    entry.request_bytes = len(prepared.content)
    repeatable = read and operation.idempotent is not False
    replies: list[Reply] = []

    def on_reply(reply: Reply) -> None:
        replies.append(reply)
        sender.quotas.observe(sender.claim, reply)

    try:
        reply = await offer.api.upstream.send(
            sender.outbound,
            operation,
            offer.target,
            prepared,
            read=read,
            repeatable=repeatable,
            ends=sender.ends,
            before_attempt=partial(sender.pace, operation),
            on_reply=on_reply,
        )
    except Stop:  # there is no turn in time; for a retry, the last attempt says more
        if not replies:
            raise
        reply = replies[-1]
    except OutboundError as error:
        entry.status = error.status if isinstance(error, UnusableReply) else None
        raise _failure(error, read, repeatable) from None
    entry.status, entry.reply_bytes = reply.status, len(reply.content)
    return reply


def _failure(error: OutboundError, read: bool, repeatable: bool) -> Stop:
    if isinstance(error, SignInRejected):
        return Stop(Outcome.REJECTED, f"Nothing was sent: {error}. The store's staff must check them in Portaria.")
    if isinstance(error, UnusableReply):
        message = f"The upstream answered {error.status}, but {error}."
        if read:
            advice = "Ask for less, with the tool's filter or paging arguments."
            return Stop(Outcome.UPSTREAM_ERROR, f"{message} {advice}" + ("" if repeatable else f" {_CURSOR_LOST}"))
        if 200 <= error.status < 300:
            return Stop(Outcome.OK, f"{message} The write itself succeeded: do not repeat it.")
        return Stop(Outcome.UNKNOWN, f"{message} {UNKNOWN_OUTCOME}")
    if not isinstance(error, Interrupted):
        return Stop(Outcome.UNREACHABLE, f"Nothing was sent: {error}.")
    if read:
        return Stop(
            Outcome.UNREACHABLE, f"The read failed: {error}. {'Try again later.' if repeatable else _CURSOR_LOST}"
        )
    return Stop(Outcome.UNKNOWN, f"The request was sent, but {error}. {UNKNOWN_OUTCOME}")
