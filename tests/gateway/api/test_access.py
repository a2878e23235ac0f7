"""Runs every route and method with each kind of caller."""

import re
from contextlib import nullcontext

from django.db import transaction

from common.audit import AuditEntry
from gateway.api.urls import urlpatterns
from tenants.models import Membership, Role
from tests.gateway.admin.access import PEOPLE
from tests.gateway.admin.access.api import RULES, TOKEN_RULES
from tests.gateway.api.support import Script, error_of, path_values
from tests.support.world import secret_of

ROUTES = {f"api:{each.name}": each for each in urlpatterns if each.name and f"api:{each.name}" not in RULES}
BODIES = {"api:tools_bulk": {"tenants": ["acme"], "disable": ["shop_get_item"]}}  # it names its stores there


def test_every_route_and_method_has_a_rule():
    served = {name: set(map(str.upper, each.callback.actions)) - {"HEAD"} for name, each in ROUTES.items()}
    assert served == {name: set(rule) for name, rule in TOKEN_RULES.items()}


def test_each_method_lets_in_only_those_whom_its_rule_names(scene, script, settings):
    settings.API_PER_MINUTE = 10_000
    in_session = Script("")
    in_session.client.force_login(scene.people["superuser"])
    outsiders = [Script(""), Script(scene.key_secret), in_session]
    staff = {person: script(person) for person in PEOPLE[1:]}
    for name, rule in TOKEN_RULES.items():
        route = re.sub(r"<\w+:(\w+)>", r"{\1}", str(ROUTES[name].pattern))
        path = route.format(**path_values(scene, route))
        for method in ("GET", "POST", "PUT", "PATCH", "DELETE"):
            if method not in rule:
                staff["superuser"].refused(405, method, path)
                continue
            for outsider in outsiders:
                outsider.refused(401, method, path, BODIES.get(name))
            for person, client in staff.items():
                # Approving refuses a transaction, and this request has expired: there is nothing to roll back.
                with nullcontext() if name == "api:approval_approve" else transaction.atomic():
                    entries = AuditEntry.objects.count()
                    response = client.send(method, path, BODIES.get(name))
                    check(response, method, person, rule[method], f"{method} {path} as {person}")
                    if method == "GET" or response.status_code >= 400:
                        assert AuditEntry.objects.count() == entries
                    assert scene.key_secret.encode() not in response.content
                    if transaction.get_connection().in_atomic_block:
                        transaction.set_rollback(True)


def test_an_approvers_token_opens_only_approvals(scene, script, settings):
    settings.API_PER_MINUTE = 10_000
    Membership.objects.create(tenant=scene.store, user=scene.people["stranger"], role=Role.APPROVER)
    approver, owner_elsewhere = script("approver"), script("stranger")
    for name, rule in TOKEN_RULES.items():
        route = re.sub(r"<\w+:(\w+)>", r"{\1}", str(ROUTES[name].pattern))
        path = route.format(**path_values(scene, route))
        for method, least in rule.items():
            first, second = (each.send(method, path, BODIES.get(name)) for each in (approver, owner_elsewhere))
            if route.startswith("approvals/"):
                assert {first.status_code, second.status_code} <= ({200} if method == "GET" else {400, 409}), path
            else:
                error_of(first, 403)
                check(second, method, "stranger", least, f"{method} {path}")


def check(response, method, person, least, case):
    if PEOPLE.index(person) >= PEOPLE.index(least):
        assert response.status_code in ((200,) if method == "GET" else (200, 202, 204, 400, 409)), case
    else:
        status = 404 if person == "stranger" and least != "superuser" else 403
        assert response.status_code == status, case
        error_of(response, status)
    assert secret_of("acme").encode() not in response.content, case
    assert person != "stranger" or b"acme" not in response.content.lower(), case


def test_another_stores_object_is_not_found_under_ones_own_store(scene, script):
    stranger = script("stranger")
    invitation = path_values(scene, "invitations/{id}")["id"]

    stranger.refused(404, "DELETE", f"tenants/bolt/keys/{scene.key.pk}/")
    stranger.refused(404, "DELETE", f"tenants/bolt/invitations/{invitation}/")
    stranger.refused(404, "PUT", "tenants/bolt/staff/viewer/", {"role": "viewer"})
    stranger.refused(404, "POST", "tenants/bolt/copy/", {"source": "acme"})
    assert stranger.rows("calls/?tenant=acme") == []


def test_the_scope_is_the_tokens_and_not_the_sessions(scene, script):
    owner = script("owner")
    owner.client.force_login(scene.people["stranger"])

    assert [key["name"] for key in owner.rows("tenants/acme/keys/")] == ["acme agent"]
    owner.refused(404, "GET", "tenants/bolt/keys/")
