"""Giving someone the approver's role. tests/gateway/admin/test_access.py tries every URL with it."""

import re
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.test import Client
from django.urls import reverse

from common.audit import AuditEntry
from common.errors import ConfigError
from tenants.models import Key, Membership, Role
from tenants.staff.keys import create_key, revoke_key
from tests.gateway.api.support import Script
from tests.support.scene import PASSWORD
from tests.tenants.admin.test_many_stores import bulk_url, confirm

WAITING = "/admin/gateway/approval/"


def test_an_invited_approver_lands_on_the_requests_with_no_link_that_is_closed_to_them(scene):
    body = {"email": "shop@example.test", "role": "approver"}
    made = Script.of(scene.people["owner"]).ok("POST", "tenants/acme/invitations/", body)
    client = Client()

    page = client.post(made["link"], {"username": "merchant", "password": PASSWORD, "again": PASSWORD}, follow=True)

    assert made["invitation"]["role"] == AuditEntry.objects.first().details["role"] == "approver"
    assert page.request["PATH_INFO"] == client.get("/admin/").url == WAITING
    assert reverse("admin:changes_report") in page.text
    for link in set(re.findall(r'href="(/admin/[^"]*)"', page.text)):
        assert client.get(link).status_code < 400, link


def test_the_role_is_given_on_the_page_in_bulk_and_by_the_api(scene):
    client, url, viewer = scene.client("owner"), bulk_url(scene.store), scene.people["viewer"]
    summary = client.post(url, {"person": viewer.pk, "role": Role.APPROVER.value})
    assert "viewer: Viewer → Approver" in summary.text
    confirm(client, url, summary)
    assert AuditEntry.objects.first().details["role"] == ["viewer", "approver"]

    client.post(reverse("admin:store_staff_role", args=[scene.store.pk, scene.people["operator"].pk]), {"role": 0})
    given = Script.of(scene.people["superuser"]).ok("PUT", "tenants/acme/staff/stranger/", {"role": "approver"})

    assert (given["role"], Membership.objects.filter(role=Role.APPROVER).count()) == ("approver", 4)
    assert '<option value="1" selected>' in str(
        client.get(reverse("admin:store_staff", args=[scene.store.pk])).context["invite_form"]
    )


def test_an_approver_has_no_key(scene):
    operator = scene.people["operator"]
    key, _ = create_key(scene.store, "theirs", actor=operator)
    Script.of(scene.people["owner"]).ok("PUT", "tenants/acme/staff/operator/", {"role": "approver"})

    key.refresh_from_db()
    assert key.revoked_at
    with pytest.raises(ConfigError, match="is an approver"):
        create_key(scene.store, "again", actor=scene.people["owner"], owner=operator)


def test_an_upgrade_finds_who_made_each_key_in_the_audit_trail(scene):
    operator, owner = scene.people["operator"], scene.people["owner"]
    revoke_key(create_key(scene.store, "service", actor=operator)[0], actor=operator)
    create_key(scene.store, "service", actor=owner)
    Key.objects.update(created_by=None)

    migration = import_module("tenants.migrations.0009_key_creators_from_audit")
    migration.find_creators(apps, SimpleNamespace(connection=connection))

    assert [key.created_by for key in Key.objects.order_by("pk")] == [None, operator, owner]
