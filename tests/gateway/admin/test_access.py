"""Runs every URL as each kind of person."""

import importlib
import pkgutil

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from common.audit import AuditEntry
from tenants.models import Membership, Role
from tests.gateway.admin import access
from tests.gateway.admin.access import PEOPLE
from tests.gateway.admin.access.api import TOKEN_RULES
from tests.support.world import secret_of

RULES = {
    name: rule
    for module in pkgutil.iter_modules(access.__path__)
    for name, rule in importlib.import_module(f"{access.__name__}.{module.name}").RULES.items()
}
OWN_PAGES = ("admin:index", "admin:jsi18n", "admin:tokens")


def url_names(resolver, prefix=""):
    for pattern in resolver.url_patterns:
        if isinstance(pattern, URLResolver):
            yield from url_names(pattern, f"{prefix}{pattern.namespace}:" if pattern.namespace else prefix)
        elif pattern.name:
            yield prefix + pattern.name


def is_let_in(response):
    sent_to_sign_in = response.status_code == 302 and "login" in response.url and "next=" in response.url
    return response.status_code not in (401, 403, 404, 405) and not sent_to_sign_in


def test_every_url_has_a_rule():
    assert set(url_names(get_resolver())) == set(RULES) | set(TOKEN_RULES)


@pytest.mark.parametrize("name", sorted(RULES))
def test_a_url_lets_in_only_those_whom_its_rule_names(scene, name):
    rule = RULES[name]
    url = reverse(name, args=rule.arguments(scene))
    for rank, person in enumerate(PEOPLE):
        for method, least in (("get", rule.see), ("post", rule.change or rule.see)):
            with transaction.atomic():
                client = Client() if person == "anonymous" else scene.client(person)
                entries = AuditEntry.objects.count()
                response = getattr(client, method)(url)
                expected = least != "nobody" and rank >= PEOPLE.index(least)

                assert is_let_in(response) == expected, f"{method} as {person}: {response.status_code}"
                assert response.status_code < 500
                if method == "get" and name.startswith("admin:"):  # signing in again comes back with a GET
                    assert response.status_code != 405
                if method == "get" or not expected:
                    assert AuditEntry.objects.count() == entries
                page = b"".join(response) if response.streaming else response.content
                assert secret_of("acme").encode() not in page
                assert scene.key_secret.encode() not in page
                if person in ("anonymous", "stranger"):
                    assert b"acme" not in page.lower().replace(url.lower().encode(), b"")
                transaction.set_rollback(True)
    check_approvers(scene, name, url)


def is_for_approvers(name, least):
    """An approver is outside the order of PEOPLE: they get what is public, their own account, and their requests."""
    own_account = name.startswith(("account_", "mfa_", "admin:password_change")) or name in OWN_PAGES
    requests = name.startswith(
        ("admin:approval", "admin:gateway_approval_", "admin:changes_report", "admin:changes_export")
    )
    return least == "anonymous" or ((own_account or requests) and least not in ("nobody", "superuser", "owner"))


def check_approvers(scene, name, url):
    rule = RULES[name]
    Membership.objects.create(tenant=scene.store, user=scene.people["stranger"], role=Role.APPROVER)
    for method, least in (("get", rule.see), ("post", rule.change or rule.see)):
        # The stranger, who owns another store, gains no more in this one by being its approver.
        for person in ("approver", "stranger"):
            with transaction.atomic():
                response = getattr(scene.client(person), method)(url)
                expected = is_for_approvers(name, least) or person == least == "stranger"

                assert is_let_in(response) == expected, f"{method} as {person}: {response.status_code}"
                assert response.status_code < 500
                page = b"".join(response) if response.streaming else response.content
                assert b"acme agent" not in page or is_for_approvers(name, least)
                assert person == "stranger" or b"bolt" not in page.lower() or least == "anonymous"
                transaction.set_rollback(True)
