"""Scripts and `_all` in the playground and the call log."""

import threading

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from gateway.models import Call
from tenants.admin import logs
from tenants.staff.tokens import create_token
from tests.gateway.admin.test_call_log import EXPORT, LOG, logged, table
from tests.support import documents
from tests.support.browser import sign_in
from tests.support.upstream import Answer

CODE = """for number in range(3):  # <b>planted</b>
    try:
        await call("shop_get_item", {"id": number})
    except LookupError:
        pass
40 + 2"""


def playground(scene, tool="run_script"):
    return f"{reverse('admin:playground', args=[scene.store.pk])}?tool={tool}"


@pytest.fixture
def script(scene, upstream):
    """A script's row. It made three calls, of which the second failed."""
    upstream.answer(Answer(), Answer(status=404), Answer())
    shown = scene.client("operator").post(playground(scene), {"code": CODE}).context
    assert (shown["blocks"][0], [call.status for call in shown["inner"]]) == ("42", [200, 404, 200])
    return Call.objects.get(tool="run_script", caller="operator")


def test_a_store_without_scripts_runs_none(scene, upstream):
    scene.world.change_store(scripts=False)

    text = scene.client("superuser").post(playground(scene), {"code": CODE}).text

    assert "does not offer that tool" in text
    assert "Run a script" not in text
    assert upstream.received == []


def test_the_checkbox_reads_every_page(scene, upstream):
    paging = [documents.parameter(name, schema={"type": "integer"}) for name in ("limit", "offset")]
    paths = {"/orders": {"get": {"summary": "List orders", "parameters": paging}}}
    scene.world.add_api("sales", documents.document(paths))
    scene.world.add_store(api="sales", connection={})
    orders = [{"id": number} for number in range(5)]
    upstream.handler = lambda sent: Answer(
        orders[int(dict(sent.query).get("offset", 0)) :][:2], 200, {"X-Total-Count": 5}
    )
    client, url = scene.client("operator"), playground(scene, "sales_list_orders")

    one, every = (client.post(url, {"argument-limit": 2} | more).text for more in ({}, {"argument-_all": "on"}))

    assert '<input type="checkbox" name="argument-_all"' in one
    assert (one.count("&quot;id&quot;"), every.count("&quot;id&quot;")) == (2, 5)
    assert "It made 3 calls" in every


def test_the_page_follows_a_job_that_only_its_maker_can_read(scene, upstream, page, settings):
    settings.JOB_AFTER_SECONDS, release = 0.2, threading.Event()
    upstream.handler = lambda sent: release.wait(60) and Answer({"name": "Kettle"})
    page.goto(sign_in(page, scene, "operator") + playground(scene))
    page.get_by_label("Script", exact=True).fill("await call('shop_get_item', {'id': 1})")
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#result")).to_contain_text("Still working", timeout=30_000)
    follow = page.locator("#answer").get_attribute("data-follow")

    release.set()

    expect(page.locator("#result")).to_contain_text("Kettle", timeout=30_000)
    expect(page.locator("#inner")).to_contain_text("It made 1 call")
    page.goto(sign_in(page, scene, "owner") + follow)
    expect(page.locator("#result")).to_contain_text("no job with this id")


def test_a_script_is_one_row_that_opens_to_pages_of_its_calls(scene, script, monkeypatch):
    client = scene.client("viewer")
    for url in (LOG, f"{LOG}?store=acme", reverse("admin:store_activity", args=[scene.store.pk])):
        response = client.get(url)
        assert response.context["calls"] == [script, scene.call]
        assert ">3 calls<" in response.text

    monkeypatch.setattr(logs, "PAGE_ROWS", 2)
    first = client.get(f"{LOG}{script.pk}/change/").context
    rest = client.get(f"{LOG}{script.pk}/change/", {"before": first["page"].older}).context

    assert first["calls"] + rest["calls"] == list(Call.objects.filter(parent=script.uid))
    assert first["failures"] == 1


def test_filters_find_inner_calls_and_lead_to_their_script(scene, script):
    client = scene.client("viewer")
    for query, count in (({"outcome": "errors"}, 1), ({"tool": "shop_get_item"}, 4), ({"parent": script.uid}, 3)):
        response = client.get(LOG, query)
        assert len(response.context["calls"]) == count
        assert "Part of run_script" in response.text
    assert scene.client("stranger").get(LOG, {"parent": script.uid}).context["calls"] == []
    assert "valid UUID" in client.get(LOG, {"parent": "x"}).text


def test_the_code_is_text_for_operators_and_a_write_s_arguments_are_not_code(scene, script):
    write = logged(scene.store, risk="write", encrypted_arguments=script.encrypted_arguments)

    assert "&lt;b&gt;planted" in scene.client("operator").get(f"{LOG}{script.pk}/change/").text
    assert "planted" not in scene.client("viewer").get(f"{LOG}{script.pk}/change/").text
    assert "planted" not in scene.client("owner").get(f"{LOG}{write.pk}/change/").text


def test_the_export_and_the_api_give_the_parent_and_filter_by_it(scene, script, client):
    viewer, uid = scene.people["viewer"], str(script.uid)
    headers = {"authorization": f"Bearer {create_token(viewer, 'test', actor=viewer)[1]}"}
    for query, parents in (({}, [uid] * 3 + [None] * 2), ({"parent": uid}, [uid] * 3)):
        rows = table(b"".join(scene.client("viewer").get(EXPORT, query)))
        assert [row[rows[0].index("Part of")] or None for row in rows[1:]] == parents
        assert [
            row["parent"] for row in client.get("/api/v1/calls/", query, headers=headers).json()["results"]
        ] == parents


def test_the_dashboard_counts_a_script_s_failure_once(scene, upstream):
    upstream.answer(Answer(status=404))
    client = scene.client("operator")

    client.post(playground(scene), {"code": "await call('shop_get_item', {'id': 1})"})

    assert Call.objects.exclude(outcome="ok").count() == 2
    assert client.get(reverse("admin:index")).context["whole"].errors == 1
