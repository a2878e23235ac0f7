"""Sends a call's requests, each in its turn under the upstream's limits."""

from dataclasses import dataclass
from functools import partial

from common.network.client import Interrupted, OutboundError, Reply, UnusableReply
from gateway.call_log.writer import Entry
from gateway.calls.results.answers import UNKNOWN_OUTCOME
from gateway.models import Outcome
from gateway.outcomes import Stop
from gateway.quotas.claims import Claim
from gateway.quotas.local import LocalQuotas
from gateway.snapshots.store import Offer
from specs.outbound.tokens import SignInRejected
from specs.outbound.upstream import Outbound
from specs.wire.request import Prepared

LARGE_REPLY = 100_000  # bytes; working on more than this would hold up other calls
_CURSOR_LOST = (
    "It was not repeated, as each use moves its cursor on: a page may be lost, so start again from the first."
)


@dataclass(slots=True)
class Sender:
    """Sends the requests of one admitted call, which share its deadline and its row in the log."""

    outbound: Outbound
    quotas: LocalQuotas
    claim: Claim
    entry: Entry
    ends: float  # on the monotonic clock

    async def send(self, offer: Offer, prepared: Prepared, *, read: bool) -> Reply:
        """Returns the upstream's reply, whatever its status. Raises Stop where there is none."""
        operation, entry = offer.tool.operation, self.entry
        entry.request_bytes = len(prepared.content)
        repeatable = read and operation.idempotent is not False
        replies: list[Reply] = []

        def on_reply(reply: Reply) -> None:
            replies.append(reply)
            self.quotas.observe(self.claim, reply)

        try:
            reply = await offer.api.upstream.send(
                self.outbound,
                operation,
                offer.target,
                prepared,
                read=read,
                repeatable=repeatable,
                ends=self.ends,
                before_attempt=partial(self.quotas.pace, self.claim, operation, self.ends),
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
