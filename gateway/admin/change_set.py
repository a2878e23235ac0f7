"""The review of a change set: one page for one row or ten thousand, from its proposal to its undo."""

from collections import Counter
from datetime import datetime, time, timedelta
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.paginator import Paginator
from django.db.models import Count, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from common.admin.pages import page, show, user_of
from common.encryption import decrypt
from common.errors import ConfigError
from gateway.admin.change_rows import TONES, Reader, set_rows
from gateway.approvals.deciders import maker_of, why_not_decider
from gateway.approvals.deciding import approve, can_resume, reject, resume, set_left_out, stop
from gateway.approvals.selection import ORDERS, find_rows, flagged_counts, selection_of
from gateway.approvals.status import approvals_of, result_of, shown_of
from gateway.approvals.undoing import undo_set, undoable_calls
from gateway.approvals.values import number_text, readable, time_text, visible
from gateway.approvals.wording import Definitions, definitions, summary_sentences, what_of
from gateway.models import Approval, Change
from gateway.models.approvals import AWAITING, HALTED, OPEN, UNSENT
from gateway.outcomes import Result
from tenants.models import Tenant

Status, RowStatus = Approval.Status, Change.Status
PER_PAGE = 50


@page("approvals/<uuid:uid>/", "approval")
def review(request: HttpRequest, uid: UUID) -> HttpResponse:
    approval = _own_set(request, uid)
    reader = Reader(user_of(request), approval.tenant)
    rows = find_rows(approval, *(request.GET.get(name, "") for name in ("q", "only", "order")))
    if request.method == "POST":
        if not reader.decides:
            raise PermissionDenied
        try:
            return redirect(_act(request, approval, rows))
        except ConfigError as error:
            messages.warning(request, str(error))
            return redirect(request.get_full_path())
    # Read before all else that is shown, so that a change made while the page is drawn refuses the approval.
    sending, selection = selection_of(approval)
    known, counts = definitions(), approval.row_counts()
    pages = Paginator(rows.values_list("pk", flat=True), PER_PAGE).get_page(request.GET.get("page"))
    found = approval.rows.in_bulk(keys := list(pages))  # the sort carries no encrypted request along
    card = card_of(approval, reader, known)
    is_choosing = card["status"] == Status.PENDING and reader.decides and approval.size > 1
    matching = Counter(rows.order_by().values_list("status", flat=True)) if is_choosing else Counter[str]()
    return show(
        request,
        "gateway/approvals/review.html",
        _("Request to change %(store)s") % {"store": approval.tenant},
        **card,
        **_controls(approval, reader),
        rows=set_rows(approval, [found[key] for key in keys], reader, known),
        pages=pages,
        sending=sending,
        selection=selection,
        flagged=flagged_counts([approval]).get(approval.pk, 0),
        counts=counts,
        tabs=_tabs(approval, counts, known),
        orders=[(key, label) for key, (label, _order) in ORDERS.items()],
        is_choosing=is_choosing,
        is_narrowed=bool(request.GET.get("q") or request.GET.get("only")),
        to_leave_out=matching[RowStatus.PENDING],
        to_take_back=matching[RowStatus.LEFT_OUT],
        progress=_progress(approval, counts) if _is_busy(approval) else None,
        code=visible(decrypt(approval.encrypted_code).decode()) if approval.encrypted_code and reader.operates else "",
    )


@page("approvals/<uuid:uid>/progress/", "approval_progress")
def progress(request: HttpRequest, uid: UUID) -> HttpResponse:
    approval = _own_set(request, uid)
    has_ended = approval.status != request.GET.get("status") or not _is_busy(approval)
    return JsonResponse({"ended": has_ended, **_progress(approval, approval.row_counts())})


@page("approvals/<uuid:uid>/rows/<int:number>/", "approval_row")
def one_row(request: HttpRequest, uid: UUID, number: int) -> HttpResponse:
    """Shows a row's HTTP request and, to an operator, its reply."""
    approval = _own_set(request, uid)
    reader, row = Reader(user_of(request), approval.tenant), get_object_or_404(approval.rows, number=number)
    shown, shows_personal_data = shown_of(row, approval.tenant), reader.tenant.personal_data == Tenant.PersonalData.SHOW
    result = result_of(row, shows_personal_data) if reader.operates else None
    return show(
        request,
        "gateway/approvals/row.html",
        _("Row %(number)s") % {"number": number_text(number)},
        approval=approval,
        row=row,
        rows=set_rows(approval, [row], reader, definitions()),
        sent=shown and shown.request and readable(shown.request),
        arguments=shown and shown.arguments and readable(shown.arguments),
        result=result,
        reply=result and visible("\n".join(result.blocks)),
        call=approval.tenant.calls.filter(uid=row.call_uid).first() if row.call_uid and reader.sees_log else None,
    )


def card_of(approval: Approval, reader: Reader, known: Definitions) -> dict[str, Any]:
    """Returns the context of templates/gateway/approvals/heading.html."""
    status = approval.current_status
    tools = [approval.tool] if approval.tool else approval.rows.order_by().values_list("tool", flat=True).distinct()
    final = [tool not in known or known[tool].merged_arguments is None for tool in tools]
    return {
        "approval": approval,
        "reader": reader,
        "status": status,
        "tone": TONES.get(status, ""),
        "summary": summary_sentences([approval], known)[approval.pk],
        "their_title": visible(approval.title),
        "their_reason": visible(approval.purpose.replace("\r\n", "\n")),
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


def _own_set(request: HttpRequest, uid: UUID) -> Approval:
    if (approval := approvals_of(user_of(request)).filter(uid=uid).first()) is None:
        raise Http404
    return approval


def _act(request: HttpRequest, approval: Approval, matching: QuerySet[Change]) -> str:
    """Does what the pressed button says, and returns where to go next."""
    user, form = user_of(request), request.POST
    for name, left_out in (("leave_out", True), ("take_back", False)):
        if name in form:
            return request.get_full_path() + _choose(request, approval, matching, form[name], left_out)
    match form.get("decision"):
        case "approve":
            result = approve(
                approval,
                actor=user,
                reason=form.get("reason", ""),
                starts_at=_start(form.get("starts_at", ""), approval.tenant),
                selection=form.get("selection", ""),
            )
            tell_outcome(request, approval, result)
        case "reject":
            reject(approval, actor=user, reason=form.get("reason", ""))
        case "stop":
            stop(approval, actor=user)
        case "resume":
            resume(approval, actor=user)
        case "undo":
            return undo_set(approval, actor=user).get_absolute_url()
    return approval.get_absolute_url()


def _choose(request: HttpRequest, approval: Approval, matching: QuerySet[Change], which: str, left_out: bool) -> str:
    """Leaves out or takes back a row by its number, or the "flagged" or "matching" ones. Returns an anchor."""
    if which.isdecimal() and len(which) < 10:
        set_left_out(approval, [int(which)], left_out, actor=user_of(request))
        return f"#row-{int(which)}"
    rows = {"flagged": find_rows(approval, only="flagged"), "matching": matching}.get(which, matching.none())
    count = set_left_out(approval, rows.order_by().values_list("number", flat=True), left_out, actor=user_of(request))
    if left_out:
        text = ngettext("%(count)s row was left out.", "%(count)s rows were left out.", count)
    else:
        text = ngettext("%(count)s row was taken back in.", "%(count)s rows were taken back in.", count)
    messages.success(request, text % {"count": number_text(count)})
    return ""


def _start(text: str, tenant: Tenant) -> datetime | None:
    try:
        with timezone.override(tenant.zone):
            start: datetime | None = forms.DateTimeField(required=False).clean(text)
    except (ValidationError, OverflowError):
        raise ConfigError(_("That start is not a time on the store's clock. Choose another.")) from None
    return start


def _controls(approval: Approval, reader: Reader) -> dict[str, Any]:
    """Returns what the reader can do to the set now, and the sets that it is linked with."""
    status, undos = approval.current_status, list(approval.undos.order_by("pk"))
    is_idle = reader.decides and not _is_busy(approval)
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


def _tabs(approval: Approval, counts: Counter[str], known: Definitions) -> list[tuple[str, str, int]]:
    """Returns each filter that would find some rows but not all: its key, label and count."""
    tabs = [("", _("All"), counts.total())]
    if flagged := find_rows(approval, only="flagged").count():
        tabs.append(("flagged", _("Unusual"), flagged))
    for status in RowStatus:
        if 0 < counts[status] < counts.total() or (counts[status] and status == RowStatus.LEFT_OUT):
            is_to_send = status == RowStatus.PENDING and approval.current_status in OPEN
            tabs.append((status.value, _("To send") if is_to_send else str(status.label), counts[status]))
    if not approval.tool:
        tools = approval.rows.order_by("tool").values_list("tool").annotate(Count("pk"))
        tabs += [(f"tool:{tool}", what_of(tool, known.get(tool)), count) for tool, count in tools]
    return tabs


def _is_busy(approval: Approval) -> bool:
    """Tells whether a set's rows are changing. Those of one that was stopped may still be in flight."""
    is_held = approval.runner is not None and (approval.leased_until or timezone.now()) > timezone.now()
    return approval.status in (Status.PREPARING, Status.RUNNING) or is_held


def _progress(approval: Approval, counts: Counter[str]) -> dict[str, Any]:
    if approval.status == Status.PREPARING:
        total, done = approval.size, counts.total() - counts[RowStatus.PREPARING]
        text = _("Reading the records: %(done)s of %(all)s. Nothing is being changed.")
    else:
        total = counts.total() - counts[RowStatus.LEFT_OUT] - counts[RowStatus.REPLACED]
        done = total - sum(counts[status] for status in (*UNSENT, RowStatus.SENDING))
        text = _("Sending: %(done)s of %(all)s. It goes on if you close this page.")
        if approval.status != Status.RUNNING:
            text = _("Finishing…")
    return {"done": done, "all": total, "text": text % {"done": number_text(done), "all": number_text(total)}}
