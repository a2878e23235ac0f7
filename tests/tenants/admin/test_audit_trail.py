import pytest
from django.urls import reverse

from common.audit import AuditEntry, record
from tenants.admin.audit_wording import describe_entry
from tenants.stores.lifecycle import save_tenant

TRAIL = "/admin/specs/auditentry/"


def test_staff_see_only_their_stores_entries(scene):
    def stores(person):
        return {described.entry.tenant_slug for described in scene.client(person).get(TRAIL).context["entries"]}

    assert (stores("viewer"), stores("stranger"), stores("superuser")) == ({"acme"}, {"bolt"}, {"acme", "bolt", ""})
    shared = AuditEntry.objects.get(action="api.added")
    assert scene.client("owner").get(f"{TRAIL}{shared.pk}/change/").status_code == 404


def test_a_store_s_history_tells_a_change_in_plain_words(scene):
    save_tenant(scene.store, {"writes": "deny", "name": "<b>Acme</b>"}, actor=scene.people["owner"])
    client = scene.client("viewer")
    text = client.get(reverse("admin:tenants_tenant_history", args=[scene.store.pk]), follow=True).text
    assert "<del>Allow every write</del> → Refuse every write" in text
    assert "<b>Acme</b>" not in text
    for query in ({"actor": "OWN"}, {"action": "store.changed", "target": "<b>Acme</b>"}):
        assert [described.action for described in client.get(TRAIL, query).context["entries"]] == ["Changed a store"]


def test_an_action_with_no_wording_is_shown_by_its_name(scene):
    record("a job", "shelf.dusted", "top shelf", tenant="acme", dust_cloths=2)
    text = scene.client("viewer").get(f"{TRAIL}{AuditEntry.objects.first().pk}/change/").text
    assert "<h1>shelf.dusted</h1>" in text
    assert "<dt>Dust cloths</dt><dd>2</dd>" in text


@pytest.mark.parametrize(
    ("action", "details", "expected"),
    [
        ("store.changed", {"per_day": [5, 0]}, [("calls a day", "5", "0")]),
        ("store.added", {"currency": ["", "BRL"]}, [("currency", None, "BRL")]),
        (
            "store.changed",
            {"toolsets": [["a", "b"], ["b", "c"]]},
            [("tool sets, added", None, "c"), ("tool sets, removed", None, "a")],
        ),
        ("connection.changed", {"credentials": ["id", "token"]}, [("credentials entered", None, "id, token")]),
        ("connection.changed", {"variables": [{}, {"account": "a"}]}, [("variables", "(none)", "account: a")]),
        ("key.created", {"toolsets": ["a", "b"]}, [("only these tool sets", None, "a, b")]),
        ("key.created", {"expires_at": "2027-01-05T10:30:00-03:00"}, [("expires", None, "5 Jan 2027 13:30")]),
        ("staff.changed", {"role": ["viewer", "owner"]}, [("role", "Viewer", "Owner")]),
        ("call.settled", {"happened": False}, [("the write took effect", None, "No")]),
    ],
)
def test_details_read_as_before_and_after(action, details, expected):
    lines = describe_entry(AuditEntry(action=action, details=details)).lines
    assert [(line.label, line.before, line.value) for line in lines] == expected
