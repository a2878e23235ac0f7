import pytest
from django.db import connection as database
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from common.audit import AuditEntry
from specs.models import Api
from tenants.models import Connection, Role, Tenant
from tenants.stores.connection_tests import probe
from tenants.stores.onboarding import draft_connection
from tests.support.documents import document, parameter
from tests.support.stores import TOKEN, add_pack_api, submit
from tests.support.upstream import HANG_UP, Answer
from tests.support.world import secret_of


def at(scene, name, *more):
    return reverse(f"admin:{name}", args=[scene.store.pk, *more])


@pytest.mark.parametrize(
    ("answer", "state"),
    [
        (Answer(), "works"),
        (Answer(status=401), "rejected"),
        (Answer(status=403), "failed"),
        (Answer(status=503), "failed"),
        (HANG_UP, "failed"),
    ],
)
def test_a_connection_is_tested_with_one_harmless_read(scene, upstream, answer, state):
    upstream.answer(answer)

    assert [result.state for result in probe([scene.store.connections.get()])] == [state]
    assert [(each.method, each.path) for each in upstream.received] == [("GET", "/items")]


def verdict_for(world, scheme, credential, paths):
    schemes = {"securitySchemes": {"main": scheme}}
    world.add_api(document=document(paths, security=[{"main": []}], components=schemes))
    values = {"credentials": {"main": credential}, "send_to": world.upstream.url}
    return probe([draft_connection(Api.objects.get(), values)])[0]


def test_public_reads_and_writes_do_not_test_credentials(world, upstream, unscoped):
    paths = {
        "/ping": {"get": {"security": []}, "post": {}},
        "/a/{id}": {"get": {"parameters": [parameter("id", "path")]}},
    }

    assert verdict_for(world, {"type": "http", "scheme": "bearer"}, "abcd", paths).state == "untested"
    assert upstream.received == []


def test_an_oauth_client_is_tested_by_asking_for_a_token(world, upstream, unscoped):
    flows = {"clientCredentials": {"tokenUrl": "https://shop.example.test/token", "scopes": {}}}
    upstream.answer(Answer({"access_token": "issued"}))
    client = {"client_id": "id", "client_secret": "secret"}

    assert verdict_for(world, {"type": "oauth2", "flows": flows}, client, {"/a": {"get": {}}}).state == "works"
    assert [each.path for each in upstream.received] == ["/token"]


def test_a_new_token_is_tested_first_and_drops_the_cached_sign_in(scene, upstream):
    add_pack_api(scene.world)
    credentials = {"appKey": "the-key", "appToken": f"{TOKEN}-1"}
    scene.world.add_store(api="vtex", connection={"variables": {"accountName": "acme"}, "credentials": credentials})
    agent, client = scene.world.agent(), scene.client("owner")
    same = {"variables.accountName": "acme", "send_to": upstream.url, "paced": "on"}

    def token_sent():
        scene.world.settle()
        agent.call("vtex_get_profile")
        return upstream.received[-1].headers["VtexIdclientAutCookie"]

    assert token_sent() == f"for-{TOKEN}-1"
    refused = client.post(at(scene, "store_connection", "vtex"), same | {"credentials.appToken": "wrong"})
    assert "rejected the credentials" in refused.text
    assert TOKEN not in refused.text
    assert token_sent() == f"for-{TOKEN}-1"

    tested = submit(client, refused, action="test", **same, **{"credentials.appToken": f"{TOKEN}-2"})
    assert token_sent() == f"for-{TOKEN}-1"
    submit(client, tested, action="save", **same)
    assert token_sent() == f"for-{TOKEN}-2"
    assert scene.store.connections.get(api__slug="vtex").read_credentials()["appKey"] == "the-key"


def test_stored_credentials_are_not_tested_against_a_new_address(scene, upstream):
    fields = {"base_url": f"{upstream.url}/other", "send_to": upstream.url, "action": "test"}

    assert (
        "enter the credentials again" in scene.client("owner").post(at(scene, "store_connection", "shop"), fields).text
    )
    assert upstream.received == []


def test_a_test_marks_and_clears_rejected_credentials(scene, upstream):
    client, listed = scene.client("operator"), reverse("admin:tenants_tenant_changelist") + "?connection=rejected"
    upstream.answer(Answer(status=401), Answer())

    assert "were rejected" in client.post(at(scene, "store_connection_test", "shop"), follow=True).text
    assert "Acme Store" in client.get(listed).text
    assert "were rejected" not in client.post(at(scene, "store_connection_test", "shop"), follow=True).text
    assert "Acme Store" not in client.get(listed).text


def test_a_connection_can_be_removed_and_added_despite_a_failed_test(scene, upstream):
    client, agent = scene.client("owner"), scene.world.agent()
    client.post(at(scene, "store_connection_remove", "shop"))
    scene.world.settle()
    assert agent.tools() == {}

    upstream.answer(Answer(status=503))
    failed = client.post(at(scene, "store_connection", "shop"), {"credentials.key": TOKEN, "send_to": upstream.url})
    assert not scene.store.connections.exists()
    submit(client, failed, action="anyway", send_to=upstream.url)
    assert scene.store.connections.get().read_credentials() == {"key": TOKEN}


def test_suspending_stops_agents_until_it_is_switched_back(scene):
    client, agent = scene.client("owner"), scene.world.agent()
    for wanted in ("yes", "yes", "no"):
        client.post(at(scene, "store_suspend"), {"suspended": wanted})
        scene.world.settle()
        assert (agent.post("tools/list").status_code == 200) == (wanted == "no")


def test_closing_takes_the_short_name_destroys_secrets_and_keeps_the_log(scene):
    client, agent = scene.client("owner"), scene.world.agent()
    assert "nothing was closed" in client.post(at(scene, "store_close"), {"confirmation": "bolt"}).text
    assert scene.store.connections.exists()

    assert "is closed" in client.post(at(scene, "store_close"), {"confirmation": " Acme "}, follow=True).text
    scene.world.settle()
    assert not scene.store.connections.exists() and not scene.store.keys.exists()
    assert agent.post("tools/list").status_code == 401
    assert type(scene.call).objects.filter(pk=scene.call.pk).exists()
    assert "cannot be changed" in client.post(at(scene, "store_suspend"), {"suspended": "no"}, follow=True).text


def test_a_set_up_is_copied_only_from_a_store_that_the_person_sees(scene):
    client, url = scene.client("stranger"), reverse("admin:store_copy", args=[scene.other.pk])
    assert client.post(url, {"source": scene.store.pk}).context["form"].errors

    scene.store.memberships.create(user=scene.people["stranger"], role=Role.VIEWER)
    assert client.get(url, {"source": scene.store.pk}).context["changes"] == ["Tool sets: add reading"]
    assert not scene.other.toolsets.exists()
    client.post(url, {"source": scene.store.pk})
    assert str(scene.other.toolsets.get()) == "reading"
    assert scene.other.connections.get().read_credentials() == {"key": secret_of("bolt")}


def test_an_operator_changes_the_listing_but_not_the_policy(scene):
    fields = {"listing": "search", "initial-listing": "direct", "writes": "deny", "initial-writes": "allow"}

    scene.client("operator").post(at(scene, "tenants_tenant_change"), fields)

    scene.store.refresh_from_db()
    assert (scene.store.listing, scene.store.writes, scene.store.enable) == ("search", "allow", ["*"])
    assert AuditEntry.objects.first().details == {"listing": ["direct", "search"]}


@pytest.mark.parametrize("name", ["admin:tenants_tenant_changelist", "admin:store_matrix"])
def test_lists_of_stores_make_no_query_for_each_store(scene, name):
    client, counts = scene.client("superuser"), []
    for batch in range(2):
        for number in range(10):
            store = Tenant.objects.create(name="More", slug=f"more-{batch}-{number}")
            store.toolsets.set(scene.store.toolsets.all())
            Connection.objects.create(tenant=store, api=scene.api)
        with CaptureQueriesContext(database) as queries:
            assert "More" in client.get(reverse(name)).text
        counts.append(len(queries))

    assert counts[0] == counts[1]
