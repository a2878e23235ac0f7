"""Pages for writes that have been sent: undoing them, and settling an unknown outcome."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from common.admin.pages import page, show, user_of
from common.errors import ConfigError
from gateway.admin.field_changes import change_rows, readable
from gateway.approvals.deciding import settle
from gateway.approvals.undoing import arguments_of, changes_of, newest_first, target_of, undo_all, why_not_undoable
from gateway.call_log.queries import calls_of
from gateway.models import Outcome
from tenants.access.roles import require_role
from tenants.models import Role

MOST_AT_ONCE = 200


@page("undo/", "undo")
def undo(request: HttpRequest) -> HttpResponse:
    user, chosen = user_of(request), set(request.GET.getlist("call"))
    if len(chosen) > MOST_AT_ONCE:
        return show(request, "gateway/approvals/undo.html", _("Undo"), most=MOST_AT_ONCE)
    numbers = [text for text in chosen if text.isdecimal() and len(text) < 19]
    calls = newest_first(calls_of(user).select_related("tenant").filter(pk__in=numbers))
    if len(calls) != len(chosen):
        raise Http404
    for store in {call.tenant for call in calls}:
        require_role(user, store, Role.OPERATOR)
    cards = [
        {"call": c, "target": target_of(c), "changes": change_rows(changes_of(c)), "obstacle": why_not_undoable(c)}
        for c in calls
    ]
    possible = [call for call, card in zip(calls, cards, strict=True) if not card["obstacle"]]
    if request.method != "POST":
        return show(
            request, "gateway/approvals/undo.html", _("Undo"), cards=cards, possible=len(possible), most=MOST_AT_ONCE
        )
    results = dict(undo_all(possible, actor=user))
    cards = [card | {"result": results.get(call)} for call, card in zip(calls, cards, strict=True)]
    return show(request, "gateway/approvals/undo.html", _("Undo"), cards=cards, most=MOST_AT_ONCE)


@page("settle/<int:pk>/", "settle")
def settle_call(request: HttpRequest, pk: int) -> HttpResponse:
    user = user_of(request)
    call = get_object_or_404(calls_of(user).select_related("tenant"), pk=pk)
    require_role(user, call.tenant, Role.OPERATOR)
    if (answer := request.POST.get("happened")) in ("yes", "no"):
        try:
            settle(call, happened=answer == "yes", actor=user)
        except ConfigError as error:
            messages.warning(request, str(error))
        return redirect("admin:settle", pk)
    changes = change_rows(changes_of(call))
    arguments = None if changes else arguments_of(call)
    return show(
        request,
        "gateway/approvals/settle.html",
        _("Settle an unknown outcome"),
        call=call,
        unknown=call.outcome == Outcome.UNKNOWN,
        changes=changes,
        target=target_of(call),
        arguments=arguments and readable(arguments),
        can_undo=not why_not_undoable(call),
    )
