"""Errors, paging and throttling."""

import base64
from dataclasses import replace

from django.db import connection
from django.test.utils import CaptureQueriesContext

from common.audit import AuditEntry
from gateway.models import Call
from tenants.api import stores
from tenants.models import Tenant
from tests.gateway.api.support import error_of


def test_a_wrong_field_is_named_and_nothing_changes(scene, script):
    boss, entries = script("superuser"), AuditEntry.objects.count()
    store, link, keys = "tenants/acme/", "tenants/acme/connections/shop/", "tenants/acme/keys/"
    for method, path, body, field in [
        ("PATCH", store, {"name": "New", "writs": "deny"}, "writs"),
        ("PATCH", store, {"name": "New", "writes": "never"}, "writes"),
        ("PATCH", store, {"name": "New", "slug": "new"}, "slug"),
        ("PATCH", store, {"status": "closed"}, "status"),
        ("PATCH", store, {"name": "New", "per_day": 2**70}, "per_day"),
        ("PATCH", store, {"name": "New", "disable": ["shop_get_itme"]}, "disable"),
        ("PATCH", store, {"enable": ["*", None]}, "enable.1"),
        ("PATCH", store, {"toolsets": ["missing"]}, "toolsets"),
        ("PATCH", store, {"time_zone": "Mars/Base"}, "time_zone"),
        ("POST", "tenants/", {"slug": "acme", "name": "Again"}, "slug"),
        ("POST", "tenants/", {"slug": "new", "name": "New", "enable": ["nope:*"]}, "enable"),
        ("POST", f"{store}suspend/", {"suspended": False}, "suspended"),
        ("POST", f"{store}close/", {"confirm": "bolt"}, "confirm"),
        ("POST", f"{store}tools/switch/", {"tools": ["shop:GET /nothing"], "on": False}, "tools"),
        ("PUT", link, {"credentials": {"other": "a-secret"}}, "credentials.other"),
        ("PUT", link, {"credentials": {"key": 5}}, "credentials.key"),
        ("PUT", link, {"send_to": "http://127.0.0.1:9"}, "send_to"),
        ("POST", keys, {"name": "a", "owner": "stranger"}, "owner"),
        ("POST", keys, {"name": "a", "toolsets": []}, "toolsets"),
        ("POST", keys, {"name": "a", "expires_at": "2001-01-01T00:00:00Z"}, "expires_at"),
        ("PUT", f"{store}staff/viewer/", {"role": "king"}, "role"),
        ("POST", "apis/", {"slug": "new"}, "source"),
        ("POST", "apis/", {"slug": "new", "source": "https://name:word@books.example.test/a.json"}, "source"),
        ("PATCH", "apis/shop/settings/", {"overlay": "["}, "overlay"),
        ("POST", "apis/shop/changes/accept/", {"ids": [7]}, "ids"),
        ("POST", "bulk/tools/", {"tenants": ["acme"], "add_toolsets": ["missing"]}, "add_toolsets"),
        ("GET", "calls/?tennant=acme", None, "tennant"),
        ("GET", "calls/?outcome=fine", None, "outcome"),
        ("GET", "calls/?since=0001-01-01T00:00:00%2B10:00", None, "since"),
        ("GET", "calls/?limit=201", None, "limit"),
        ("GET", f"calls/?cursor={base64.b64encode(b'p=soon').decode()}", None, "cursor"),
        ("GET", f"tenants/?cursor={base64.b64encode(b'p=%00').decode()}", None, "cursor"),
        ("GET", f"{store}usage/?days=0", None, "days"),
    ]:
        error = boss.refused(400, method, path, body)
        assert list(error["fields"]) == [field], error
        assert field in error["message"]
    assert AuditEntry.objects.count() == entries
    assert list(Tenant.objects.values_list("name", flat=True)) == ["Acme Store", "Bolt Store"]


def test_every_error_has_one_shape(scene, script, settings, monkeypatch):
    boss = script("superuser")
    for body in (b"{", b"[]", b"null", b"\xff", b'{"name": "\\ud800"}', b"[" * 100_000):
        assert boss.refused(400, "PATCH", "tenants/acme/", body)["code"] == "invalid"
    for path in ("nothing/", "tenants", "tenants/acme/keys/x/", f"imports/{10**30}/"):
        assert boss.refused(404, "GET", path)["code"] == "not_found"
    boss.refused(404, "POST", "nothing/")
    boss.refused(404, "DELETE", "tenants/acme/staff/%00/")
    boss.refused(405, "OPTIONS", "tenants/")
    boss.refused(405, "POST", "openapi.json")
    boss.refused(405, "POST", "")
    error_of(boss.client.post("/api/v1/tenants/", {"slug": "form"}), 415)
    error_of(boss.client.get("/api/v1/tenants/none/", headers={"accept": "text/html"}), 404)
    settings.LIMITS = replace(settings.LIMITS, request_bytes=10)
    assert "PORTARIA_MAX_REQUEST_BYTES" in boss.refused(413, "PATCH", "tenants/acme/", {"name": "too long"})["message"]
    monkeypatch.setattr(stores, "stores_of", lambda user: 1 / 0)
    assert "division" not in boss.refused(500, "GET", "tenants/")["message"]


def test_a_person_is_throttled_across_their_tokens(script, settings):
    settings.API_PER_MINUTE = 2
    script("owner").ok("GET", "me/")
    script("owner").ok("GET", "me/")

    response = script("owner").send("GET", "me/")

    assert error_of(response, 429)["code"] == "throttled"
    assert 0 < int(response["retry-after"]) <= 60
    script("viewer").ok("GET", "me/")


def test_pages_give_each_row_once_while_rows_arrive(scene, script):
    viewer, same = script("viewer"), {"tenant": scene.store, "tool": "paged", "outcome": "ok"}
    calls = Call.objects.bulk_create(Call(at=scene.call.at, **same) for _ in range(3))
    calls += [Call.objects.create(**same) for _ in range(4)]

    pages = [viewer.ok("GET", "calls/?tool=paged&limit=2")]
    while cursor := pages[-1]["next_cursor"]:
        Call.objects.create(**same)
        pages.append(viewer.ok("GET", pages[-1]["next"]))
        assert viewer.client.get("/api/v1/calls/", {"tool": "paged", "limit": 2, "cursor": cursor}).json() == pages[-1]

    assert [row["id"] for page in pages for row in page["results"]] == [str(call.uid) for call in reversed(calls)]


def test_a_longer_page_costs_no_more_queries(scene, script):
    boss = script("superuser")
    Call.objects.create(tenant=scene.other, tool="shop_get_item", outcome="ok")
    boss.ok("POST", "tenants/acme/keys/", {"name": "second"})

    def queries(path):
        with CaptureQueriesContext(connection) as captured:
            boss.ok("GET", path)
        return len(captured)

    for path in ("tenants/", "calls/", "tools/", "tenants/acme/tools/", "tenants/acme/keys/", "tenants/acme/staff/"):
        assert queries(path) <= queries(f"{path}?limit=1"), path
