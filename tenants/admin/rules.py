"""A store's Rules tab."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from common.admin.pages import add_error, user_of
from common.errors import ConfigError
from specs.catalog.tools import catalogs
from tenants.admin.pages import show_store, store_page
from tenants.admin.rule_form import RuleForm
from tenants.models import Role, Tenant
from tenants.stores.rule_changes import change_rule, rule_id
from tenants.tools.rule_checks import rule_warnings
from tenants.tools.rule_wording import rule_sentence
from tenants.tools.rules import StoredRule


@store_page("rules/", "store_rules")
def rules(request: HttpRequest, store: Tenant) -> HttpResponse:
    known = list(catalogs().values())
    rows = [
        {
            "id": rule_id(rule),
            "rule": rule,
            "sentence": rule_sentence(rule, store.currency),
            "warnings": rule_warnings(rule, store.rules, known),
        }
        for rule in store.rules
    ]
    return show_store(request, store, "tenants/rules/list.html", _("Rules"), "rules", rows=rows)


@store_page("rules/add/", "store_rule_add", see=Role.OWNER)
def add(request: HttpRequest, store: Tenant) -> HttpResponse:
    return _edit(request, store, None, _("Add a rule"))


@store_page("rules/<slug:name>/change/", "store_rule", see=Role.OWNER)
def change(request: HttpRequest, store: Tenant, name: str) -> HttpResponse:
    if rule := next((rule for rule in store.rules if rule_id(rule) == name), None):
        return _edit(request, store, rule, _("Change a rule"))
    messages.error(request, _("That rule has been changed or removed meanwhile. Check the list."))
    return redirect("admin:store_rules", store.pk)


def _edit(request: HttpRequest, store: Tenant, rule: StoredRule | None, title: str) -> HttpResponse:
    form = RuleForm(request.POST if request.method == "POST" else None, [store], rule)
    removes = rule is not None and "remove" in request.POST
    if removes or form.is_valid():
        try:
            change_rule(store, rule, None if removes else form.rule, actor=user_of(request))
        except ConfigError as error:
            add_error(form, error)
        else:
            messages.success(request, _("The rule was removed.") if removes else _("The rule was saved."))
            return redirect("admin:store_rules", store.pk)
    return show_store(request, store, "tenants/rules/edit.html", title, "rules", rule_form=form)
