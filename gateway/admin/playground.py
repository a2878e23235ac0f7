"""Lets staff call a store's tools as an agent would."""

from typing import Any

import msgspec
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from common.admin.pages import user_of
from common.json import json_text
from gateway.admin.argument_form import ArgumentForm
from gateway.outcomes import Result
from gateway.runtime.scope import call_as
from gateway.snapshots.listing import input_schema
from specs.catalog.tools import ServedTool, catalogs
from specs.models import Risk
from tenants.admin.pages import show_store, store_page
from tenants.models import Role, Tenant
from tenants.tools.selection import availability, selected


@store_page("playground/", "playground", see=Role.OPERATOR, change=Role.OPERATOR)
def playground(request: HttpRequest, store: Tenant) -> HttpResponse:
    offered, name = _offered(store), request.GET.get("tool", "")
    if name not in offered:
        tools = sorted(offered.values(), key=lambda tool: tool.definition.area)
        choices = [(tool.definition.area, tool.name, tool.definition.title, tool.definition.risk) for tool in tools]
        context: dict[str, Any] = {"choices": choices, "missing": name}
        return show_store(
            request, store, "gateway/tools/playground_tools.html", _("Playground"), "playground", **context
        )
    definition = offered[name].definition
    form = ArgumentForm(input_schema(definition), request.POST if request.method == "POST" else None)
    context = {"tool": offered[name], "risk": Risk(definition.risk), "form": form}
    if form.is_valid():
        # Run names the risk that its page showed: a tool that has become riskier since is only previewed.
        preview = definition.risk != "read" and request.POST.get("run") != definition.risk
        context |= _shown(call_as(user_of(request), store, name, form.arguments(preview=preview)))
    return show_store(request, store, "gateway/tools/playground.html", _("Playground"), "playground", **context)


def _offered(store: Tenant) -> dict[str, ServedTool]:
    return {
        name: catalog.tools[name]
        for catalog in catalogs().values()
        for name in sorted(selected(store, catalog) - availability(store, catalog).keys())
    }


def _shown(result: Result) -> dict[str, Any]:
    shown: dict[str, Any] = {"result": result, "blocks": [_indented(block) for block in result.blocks]}
    if sent := result.request:
        lines = [f"{sent['method']} {sent['url']}", *(f"{name}: {value}" for name, value in sent["headers"].items())]
        shown["request_head"] = "\n".join(lines)
        if "body" in sent:
            shown["request_body"] = _indented(body if isinstance(body := sent["body"], str) else json_text(body))
    return shown


def _indented(text: str) -> str:
    try:
        return msgspec.json.format(text)
    except (msgspec.DecodeError, RecursionError):
        return text
