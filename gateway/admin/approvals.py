"""The list of held writes, and the pages on which they are decided."""

from typing import Any
from uuid import UUID

from django.contrib import admin, messages
from django.contrib.admin.utils import unquote
from django.core.exceptions import PermissionDenied
from django.db.models import Case, QuerySet, When
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from common.admin.base import ReadOnly
from common.admin.pages import page, show, user_of
from common.errors import ConfigError
from gateway.admin.field_changes import change_rows, readable
from gateway.approvals.deciding import approve, reject
from gateway.approvals.status import approvals_of, operated_by, replacement_of, result_of, shown_of, warnings_of
from gateway.approvals.undoing import why_not_undoable
from gateway.masking import holds_mask
from gateway.models import Approval, Call

Status = Approval.Status
MOST_AT_ONCE = 50
_TONES = {
    Status.PENDING: "warn",
    Status.RUNNING: "info",
    Status.DONE: "ok",
    Status.FAILED: "bad",
    Status.UNKNOWN: "bad",
}


class StoreFilter(admin.RelatedOnlyFieldListFilter):
    def has_output(self) -> bool:
        return bool(self.lookup_val) or super().has_output()  # a filter that is not shown is not applied either


@admin.register(Approval)
class ApprovalAdmin(ReadOnly):
    list_display = ["tool"]
    list_filter = ["status", ("tenant", StoreFilter)]
    search_fields = ["tool", "caller", "tenant__name"]
    list_per_page = list_max_show_all = MOST_AT_ONCE
    actions = None
    change_list_template = "gateway/approvals/approvals.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Approval]:
        return approvals_of(user_of(request))

    def get_ordering(self, request: HttpRequest) -> Any:
        return [Case(When(status=Status.PENDING, expires_at__gt=timezone.now(), then=0), default=1).asc(), "-pk"]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff  # the queryset holds only their stores' requests

    def audit_filter(self, obj: Any) -> dict[str, str]:
        return {"tenant_slug": obj.tenant.slug}

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        response = super().changelist_view(request)
        if "cl" in (context := getattr(response, "context_data", {})):
            operated = operated_by(user_of(request))
            context["cards"] = [_summary(approval, operated) for approval in context["cl"].result_list]
            context["can_decide"] = any(card["can_decide"] for card in context["cards"])
        return response

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **options: Any) -> HttpResponse:
        if (approval := self.get_object(request, unquote(object_id))) is None:
            raise Http404
        if request.method == "POST":
            raise PermissionDenied
        return redirect(approval)


@page("approvals/<uuid:uid>/", "approval")
def one_request(request: HttpRequest, uid: UUID) -> HttpResponse:
    approval = get_object_or_404(approvals_of(user_of(request)), uid=uid)
    return _review(request, [approval], _("Request to change %(store)s") % {"store": approval.tenant})


@page("approvals/review/", "approvals_review")
def several_requests(request: HttpRequest) -> HttpResponse:
    """Shows and decides several held writes: only those that its URL names, and so only those shown."""
    try:
        uids = {UUID(text) for text in request.GET.getlist("request")}
    except ValueError:
        raise Http404 from None
    if not 0 < len(uids) <= MOST_AT_ONCE:
        messages.warning(request, _("Tick from 1 to %(most)d requests first.") % {"most": MOST_AT_ONCE})
        return redirect("admin:gateway_approval_changelist")
    approvals = list(approvals_of(user_of(request)).filter(uid__in=uids).order_by("pk"))  # they run as they were asked
    if len(approvals) != len(uids):
        raise Http404
    return _review(request, approvals, _("Review requests"))


def _review(request: HttpRequest, approvals: list[Approval], title: str) -> HttpResponse:
    operated = operated_by(user_of(request))
    if request.method == "POST":
        if any(approval.tenant_id not in operated for approval in approvals):
            raise PermissionDenied
        if (decision := request.POST.get("decision")) in ("approve", "reject"):
            # One that was not waiting when the page was drawn may be waiting again, and was not counted on the button.
            offered = [approval for approval in approvals if str(approval.uid) in request.POST.getlist("waiting")]
            _decide(request, offered, approving=decision == "approve")
        return redirect(request.get_full_path())
    cards = [_summary(each, operated) | _details(each, each.tenant_id in operated) for each in approvals]
    waiting = [card["approval"] for card in cards if card["can_decide"]]
    return show(request, "gateway/approvals/review.html", title, cards=cards, waiting=waiting)


def _decide(request: HttpRequest, approvals: list[Approval], *, approving: bool) -> None:
    user, reason, done = user_of(request), request.POST.get("reason", ""), 0
    for approval in approvals:
        name = f"{approval.tenant}, {approval.tool}"
        try:
            result = approve(approval, actor=user, reason=reason) if approving else None
            if not approving:
                reject(approval, actor=user, reason=reason)
        except ConfigError as error:
            messages.warning(request, f"{name}: {error}")
            continue
        if result is None or not result.is_error:
            done += 1
        elif result.repeats:
            again = _("Nothing was sent, as the same write has been sent since. Approve it again only to repeat it.")
            messages.warning(request, f"{name}: {again}")
        elif approval.status == Status.PENDING:
            again = _("Nothing was sent (%(why)s). It still waits, so approve it again later.")
            messages.warning(request, f"{name}: {again % {'why': result.outcome.label}}")
        else:
            messages.error(request, f"{name}: {approval.get_status_display()}.")
    if done and approving:
        text = ngettext("%(count)d request was approved and done.", "%(count)d requests were approved and done.", done)
        messages.success(request, text % {"count": done})
    elif done:
        text = ngettext("%(count)d request was rejected.", "%(count)d requests were rejected.", done)
        messages.success(request, text % {"count": done})


def _summary(approval: Approval, operated: set[int]) -> dict[str, Any]:
    status, row = approval.current_status, approval.rows.all()[0]
    shown = shown_of(row, approval.tenant)
    return {
        "approval": approval,
        "status": status,
        "tone": _TONES.get(status, ""),
        "can_decide": status == Status.PENDING and approval.tenant_id in operated,
        "shown": shown,
        "changes": change_rows(shown),
    }


def _details(approval: Approval, can_operate: bool) -> dict[str, Any]:
    row = approval.rows.all()[0]
    call = Call.objects.filter(uid=row.call_uid).first() if row.call_uid else None
    details: dict[str, Any] = {
        "call": call,
        "warnings": warnings_of(row),
        "replacement": replacement_of(row),
        "can_undo": can_operate and call and not why_not_undoable(call),
        "can_settle": can_operate and call and approval.status == Status.UNKNOWN,
        "result": result_of(row, approval.tenant.personal_data == "show") if can_operate else None,
    }
    if shown := shown_of(row, approval.tenant):
        hides = bool(holds_mask(shown.arguments))
        details |= {"arguments": readable(shown.arguments), "request": readable(shown.request), "hides": hides}
    return details
