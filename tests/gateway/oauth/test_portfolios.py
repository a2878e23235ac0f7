"""An app that is connected to a portfolio: one grant in each store, on one line of tokens."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import httpx
import pytest
from django.urls import reverse
from django.utils import timezone
from oauth2_provider.models import AccessToken, RefreshToken

from common.audit import COMMAND_LINE, AuditEntry
from gateway.models import Approval, Grant
from gateway.schedule.jobs import tidy
from tenants.models import Role, Tenant, ToolSet
from tenants.staff.memberships import set_role
from tenants.stores.lifecycle import close_tenant
from tenants.stores.portfolios import delete_portfolio, remove_store, set_stores
from tests.gateway.oauth.conftest import App
from tests.gateway.oauth.test_tokens import let_the_grace_pass, pair
from tests.gateway.portfolios.support import reached
from tests.gateway.writes.shop import ended
from tests.support.serving import eventually
from tests.support.upstream import Answer

ALL = ["acme", "bolt", "cafe"]


def store(slug):
    return Tenant.objects.get(slug=slug)


def give_role(scene, slug, role):
    set_role(store(slug), scene.people["operator"], role, actor=COMMAND_LINE)


def join(scene, slug):
    set_stores(scene.portfolio, [*scene.portfolio.tenants.all(), store(slug)], actor=COMMAND_LINE)


def reach(app, tokens):
    app.scene.world.settle()
    return reached(app.agent(tokens))


def writable(app, tokens):
    agent, write = app.agent(tokens), {"name": "shop_create_refund", "arguments": {"amount": 5, "_preview": True}}
    return [slug for slug in reach(app, tokens) if not agent.call("call_write_tool", store=slug, **write).is_error]


def revoke(scene, person, slug, **form):
    url = reverse("admin:grant_revoke", args=[Grant.objects.get(tenant__slug=slug).pk])
    return scene.client(person).get(url).text, scene.client(person).post(url, form)


def has_tokens():
    return AccessToken.objects.exists() or RefreshToken.objects.filter(revoked=None).exists()


def test_a_portfolio_is_discovered_once_one_of_its_stores_has_the_switch_on(group_app, scene):
    scene.world.add_portfolio("keys-only", "keyed")
    metadata = httpx.post(group_app.resource).headers["www-authenticate"].split('"')[1]

    assert httpx.get(metadata).json()["resource"] == group_app.resource
    off, unknown, a_store = (httpx.get(metadata.replace("agency", slug)) for slug in ("keys-only", "none", "acme"))
    assert (off.status_code, off.text) == (404, unknown.text) == (404, a_store.text)


def test_the_app_gets_the_persons_stores_with_their_role_and_no_other_is_named(group_app, scene):
    scene.world.apply({"toolsets": {"foreign-set": {"include": ["*"]}}})
    scene.world.change_store("foreign", toolsets=["foreign-set"])

    page, tokens = scene.client("operator").get(group_app.consent_url()).text.lower(), group_app.connect()

    assert [slug for slug in (*ALL, "keyed", "decided", "foreign", "outside") if slug in page] == ALL
    assert (reach(group_app, tokens), writable(group_app, tokens)) == (ALL, ["acme", "bolt"])
    created = AuditEntry.objects.filter(action="grant.created", details__portfolio="agency")
    assert sorted(created.values_list("tenant_slug", flat=True)) == ALL


def test_a_portfolio_without_the_persons_stores_answers_as_one_that_does_not_exist(group_app, scene):
    urls = [scene.world.add_portfolio(slug, slug).mcp_url for slug in ("keyed", "decided", "foreign")]
    client = scene.client("operator")

    for url in (*urls, group_app.resource.replace("agency", "none")):
        for send in (client.get, client.post):
            response = send(group_app.consent_url(resource=url))
            assert (response.status_code, response.context["problem"][:22]) == (404, "None of your stores is")


def test_a_store_or_role_that_the_page_did_not_list_takes_a_new_consent(group_app, scene):
    shown, earlier = group_app.shown(), group_app.connect()
    join(scene, "outside")
    scene.world.change_store("keyed", oauth=True)
    for slug in ("cafe", "foreign"):
        give_role(scene, slug, Role.OWNER)

    for tokens in (group_app.connect(**shown), group_app.refresh(earlier).json()):
        assert (reach(group_app, tokens), writable(group_app, tokens)) == (ALL, ["acme", "bolt"])
    assert writable(group_app, group_app.connect()) == [*ALL, "foreign", "keyed", "outside"]


def test_a_viewer_who_is_promoted_while_a_stores_page_is_open_grants_only_reads(app, scene):
    shown = app.shown("viewer")
    set_role(scene.store, scene.people["viewer"], Role.OWNER, actor=COMMAND_LINE)

    app.connect("viewer", **shown)

    assert Grant.objects.get().read_only


def test_a_list_that_cannot_be_granted_is_shown_again(group_app, scene):
    stale = group_app.shown()["listed"]
    remove_store(scene.portfolio, store("bolt"), actor=COMMAND_LINE)

    for listed in (stale, "", "cafe:write", "foreign:read", "decided:read", "outside:read", "keyed:read", "none:read"):
        page = group_app.allow(listed=listed).text
        assert ("has changed" in page, 'value="acme:write cafe:read"' in page) == (True, True)
    assert "has changed" in scene.client("operator").post(group_app.consent_url(), {"allow": ""}).text
    assert not Grant.objects.exists()


def test_a_token_opens_only_the_url_that_it_was_given_for(group_app, app, scene):
    namesake = App(scene, app.client_id, resource=scene.world.add_portfolio("acme", "acme").mcp_url)
    tokens = {each: each.connect() for each in (group_app, app, namesake)}

    for holder, held in tokens.items():
        for other in tokens:
            assert other.status(held) == (200 if other is holder else 401)
            if other is not holder:
                assert holder.refresh(held, resource=other.resource).json()["error"] == "invalid_target"
    assert group_app.trade(group_app.code(), resource=app.resource).json()["error"] == "invalid_target"


def test_refreshes_at_once_renew_every_part_and_a_later_reuse_ends_them_all(group_app, scene):
    first = group_app.connect()
    form = {"grant_type": "refresh_token", "client_id": group_app.client_id, "refresh_token": first["refresh_token"]}
    with httpx.Client(base_url=scene.world.gateway.url, timeout=60) as http, ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(lambda _: http.post("/oauth/token", data=form).json(), range(4)))
    assert len(set(map(pair, answers))) == 1
    assert (reach(group_app, answers[0]), group_app.status(first)) == (ALL, 401)
    let_the_grace_pass()

    assert group_app.refresh(first).json()["error"] == "invalid_grant"

    assert (group_app.status(answers[0]), Grant.objects.count(), has_tokens()) == (401, 0, False)


def test_an_app_that_gives_up_its_token_ends_every_part(group_app, scene):
    leaving, staying = group_app.connect(), group_app.connect()

    httpx.post(f"{scene.world.gateway.url}/oauth/revoke", data={"token": leaving["access_token"]})

    assert (group_app.status(leaving), group_app.refresh(leaving).status_code) == (401, 400)
    assert (reach(group_app, staying), Grant.objects.count()) == (ALL, 3)


def test_reconnecting_with_limits_narrows_every_earlier_part_at_that_url_only(group_app, app, scene):
    scene.world.apply({"toolsets": {"one": {"include": ["shop_get_item"]}}})
    scene.world.change_store("bolt", toolsets=["one"])
    direct, earlier = app.connect(), group_app.connect()
    assert writable(group_app, earlier) == ["acme", "bolt"]

    group_app.connect(read_only="on")
    assert writable(group_app, earlier) == []
    group_app.connect(toolsets=ToolSet.objects.get(name="one").pk)
    group_app.connect(toolsets=ToolSet.objects.get(name="reading").pk)

    assert (group_app.status(earlier), Grant.objects.exclude(portfolio=None).count()) == (401, 3)
    assert "shop_delete_item" in app.agent(direct).tools()


def test_an_owner_cuts_off_only_their_stores_part(group_app, scene):
    tokens = group_app.connect()
    listing = scene.client("stranger").get("/admin/gateway/grant/").text
    assert ("Through the portfolio agency" in listing, "Acme" in listing) == (True, False)
    assert revoke(scene, "stranger", "acme")[1].status_code == 404

    assert "all of your stores" not in revoke(scene, "stranger", "bolt")[0]

    assert reach(group_app, tokens) == reach(group_app, group_app.refresh(tokens).json()) == ["acme", "cafe"]


def test_the_person_disconnects_one_store_or_all(group_app, scene):
    tokens = group_app.connect()

    revoke(scene, "operator", "acme", only_here="")
    assert reach(group_app, tokens) == ["bolt", "cafe"]
    assert "all of your stores" in revoke(scene, "operator", "cafe")[0]

    assert (group_app.status(tokens), Grant.objects.count(), has_tokens()) == (401, 0, False)


LOSSES = {
    "removed": lambda scene: (remove_store(scene.portfolio, store("bolt"), actor=COMMAND_LINE), join(scene, "bolt")),
    "switch": lambda scene: [scene.world.change_store("bolt", oauth=each) for each in (False, True)],
    "closed": lambda scene: close_tenant(store("bolt"), actor=COMMAND_LINE),
    "left": lambda scene: [give_role(scene, "bolt", each) for each in (None, Role.OWNER)],
    "approver": lambda scene: [give_role(scene, "bolt", each) for each in (Role.APPROVER, Role.OWNER)],
    "viewer": lambda scene: [give_role(scene, "bolt", each) for each in (Role.VIEWER, Role.OWNER)],
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_part_is_lost_for_good_with_its_waiting_requests(group_app, scene, loss):
    for slug in ("acme", "bolt"):
        scene.world.change_store(slug, writes="approve")
    tokens, code = group_app.connect(), group_app.code()
    rows = [{"tool": "shop_create_refund", "arguments": {"amount": 5}, "store": slug} for slug in ("acme", "bolt")]
    group_app.agent(tokens).call("propose_changes", title="Refunds", reason="Asked for", changes=rows)
    assert [ended(part) for part in Approval.objects.all()] == ["pending"] * 2

    LOSSES[loss](scene)

    assert dict(Approval.objects.values_list("tenant__slug", "status")) == {"acme": "pending", "bolt": "cancelled"}
    left = ALL if loss == "viewer" else ["acme", "cafe"]
    assert reach(group_app, tokens) == left
    for later in (group_app.refresh(tokens).json(), group_app.trade(code).json()):
        assert (reach(group_app, later), writable(group_app, later)) == (left, ["acme"])


def test_a_deleted_portfolios_tokens_end_and_do_not_open_its_namesake(group_app, scene):
    tokens = group_app.connect()

    delete_portfolio(scene.portfolio, actor=COMMAND_LINE)
    scene.world.add_portfolio("agency", "acme")

    assert (group_app.status(tokens), group_app.refresh(tokens).status_code, has_tokens()) == (401, 400, False)


def test_tidying_clears_every_part_of_an_idle_app(group_app):
    group_app.connect()
    AccessToken.objects.update(expires=timezone.now() - timedelta(days=31))
    live = group_app.connect()

    tidy()

    assert (Grant.objects.count(), reach(group_app, group_app.refresh(live).json())) == (3, ALL)


def test_a_running_script_and_its_job_outlast_a_refresh(settings, group_app, scene, upstream):
    settings.JOB_AFTER_SECONDS, release, first = 0.3, threading.Event(), group_app.connect()
    upstream.handler = lambda sent: release.wait(60) and Answer({"name": "x"})
    code = "[(await call('shop_get_item', {'id': 1}, store=s['slug']))['name'] for s in stores]"
    job = group_app.agent(first).call("run_script", code=code).json["job"]
    eventually(lambda: upstream.received)

    agent = group_app.agent(group_app.refresh(first).json())
    assert group_app.status(first) == 401
    release.set()

    assert (
        eventually(lambda: "progress" not in (each := agent.call("check_job", id=job)).text and each).json == ["x"] * 3
    )
    assert "no job with this id" in group_app.agent(group_app.connect()).call("check_job", id=job).text
