"""What the pages say of a change set above its rows, and what their reader can do to it."""

from datetime import datetime, time, timedelta
from typing import Any

from django.contrib import messages
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from gateway.admin.change_rows import TONES, Reader
from gateway.approvals.deciders import maker_of, why_not_decider
from gateway.approvals.deciding import can_resume
from gateway.approvals.undoing import undoable_calls
from gateway.approvals.values import time_text, visible
from gateway.approvals.wording import Definitions, summary_sentences
from gateway.approvals.words import Words, words_of
from gateway.models import Approval
from gateway.models.approvals import AWAITING, HALTED, OPEN
from gateway.outcomes import Result

Status = Approval.Status


def card_of(approval: Approval, reader: Reader, known: Definitions) -> dict[str, Any]:
    """Returns the context of templates/gateway/approvals/heading.html."""
    status = approval.current_status
    tools = [approval.tool] if approval.tool else approval.rows.order_by().values_list("tool", flat=True).distinct()
    words = words_of(approval, reader.user) or Words()
    final = [tool not in known or known[tool].merged_arguments is None for tool in tools]
    return {
        "approval": approval,
        "reader": reader,
        "status": status,
        "tone": TONES.get(status, ""),
        "summary": summary_sentences([approval], known)[approval.pk],
        "their_title": visible(words.title),
        "their_reason": visible(words.purpose.replace("\r\n", "\n")),
        "code": visible(words.code) if reader.operates else "",
        "by_person": approval.caller_identity.startswith("user:"),
        "maker": maker_of(approval),
        "times": {
            name: time_text(moment, approval.tenant)
            for name in ("created_at", "expires_at", "decided_at", "starts_at")
            if (moment := getattr(approval, name))
        },
        "irreversible": ("all" if all(final) else "some") if any(final) and status in AWAITING else "",
        "obstacle": why_not_decider(reader.user, approval) if status in (Status.PENDING, *HALTED) else "",
    }


def tell_outcome(request: HttpRequest, approval: Approval, result: Result | None, name: str = "") -> bool:
    """Says why an approved row was not carried out, if it was not. Returns whether all is well."""
    if result is None or not result.is_error:
        return True
    if result.repeats:
        text = _("Nothing was sent, as the same write has been sent since. Approve it again only to repeat it.")
    elif approval.status == Status.PENDING:
        text = _("Nothing was sent (%(why)s). It still waits, so approve it again later.") % {
            "why": result.outcome.label
        }
    else:
        text = f"{approval.get_status_display()}."
    level = messages.WARNING if approval.status == Status.PENDING else messages.ERROR
    messages.add_message(request, level, f"{name}: {text}" if name else text)
    return False


def controls_of(approval: Approval, reader: Reader) -> dict[str, Any]:
    """Returns what the reader can do to the set now, and the sets that it is linked with."""
    status, undos = approval.current_status, list(approval.undos.order_by("pk"))
    is_idle = reader.decides and not is_busy(approval)
    midnight = datetime.combine(approval.tenant.today() + timedelta(days=1), time())
    return {
        "can_reject": reader.decides and status in (*AWAITING, *HALTED),
        "can_stop": reader.decides and status in (Status.RUNNING, Status.SCHEDULED),
        "can_resume": is_idle and can_resume(approval) and not why_not_decider(reader.user, approval),
        "undoable": undoable_calls(approval).count() if is_idle and all(u.status not in OPEN for u in undos) else 0,
        "undos": undos,
        "is_halted": status in HALTED,
        "midnight": midnight.isoformat(timespec="minutes"),
    }


def is_busy(approval: Approval) -> bool:
    """Tells whether a set's rows are changing. Those of one that was stopped may still be in flight."""
    is_held = approval.runner is not None and (approval.leased_until or timezone.now()) > timezone.now()
    return approval.status in (Status.PREPARING, Status.RUNNING) or is_held
