"""What a notice about requests says. None holds an agent's words, a record's name or a reply."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from gateway.approvals.values import number_text
from gateway.approvals.wording import summary_sentences
from gateway.models import Approval, Change
from specs.catalog.tools import definitions

Status = Approval.Status
_MOST_LISTED = 10


def event_of(approvals: Sequence[Approval]) -> str:
    statuses = {approval.status for approval in approvals}
    if statuses == {Status.PENDING}:
        return "approval.pending"
    return "approval.paused" if statuses == {Status.PAUSED} else "approval.incomplete"


def headline(approvals: Sequence[Approval], store: str) -> str:
    """Returns a notice's one line, in our own words and counts only: chat services run the markup in it."""
    first = approvals[0]
    words = {"store": store, "count": number_text(len(approvals)), "tool": first.tool, "rows": number_text(first.size)}
    if len(approvals) > 1:
        if first.status == Status.PENDING:
            return _("%(store)s: %(count)s requests wait for approval.") % words
        return _("%(store)s: %(count)s requests have paused, or have rows that failed or are unknown.") % words
    if first.status == Status.PENDING:
        if first.size == 1:
            return _("%(store)s: a call to %(tool)s waits for approval.") % words
        return _("%(store)s: a set of %(rows)s changes waits for approval.") % words
    rows = first.row_counts()
    words |= {name: number_text(rows[name]) for name in Change.Status.values}
    counts = _("Done: %(done)s of %(rows)s. Failed: %(failed)s. Outcome unknown: %(unknown)s.") % words
    if first.status == Status.PAUSED:
        return f"{_('%(store)s: a request has paused.') % words} {first.get_paused_for_display()} {counts}"
    return f"{_('%(store)s: a request has ended with rows to check.') % words} {counts}"


def details(approvals: Sequence[Approval]) -> str:
    """Returns a line for each request, for an email's body. It can have a tool's title, which is an upstream's text."""
    summaries = summary_sentences(listed := approvals[:_MOST_LISTED], definitions())
    lines = [f"- {' '.join(summaries[approval.pk].split())}" for approval in listed]
    if rest := len(approvals) - len(listed):
        lines.append("- " + _("and %(count)s more") % {"count": number_text(rest)})
    return "\n".join(lines)
