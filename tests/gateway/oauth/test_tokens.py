from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from io import StringIO
from threading import Barrier

import httpx
import pytest
from django.core import serializers
from django.core.management import call_command
from django.db.backends.utils import CursorWrapper
from django.utils import timezone
from oauth2_provider.models import AccessToken, Application, RefreshToken
from oauth2_provider.models import Grant as Code

from common.audit import COMMAND_LINE, AuditEntry
from gateway.approvals.deciding import approve
from gateway.models import Approval, Grant, Outcome
from gateway.oauth.tokens import REFRESH_GRACE
from gateway.schedule.jobs import tidy
from gateway.snapshots import directory
from tenants.models import Role, Tenant, ToolSet
from tenants.staff.memberships import set_role
from tenants.stores.lifecycle import close_tenant
from tests.gateway.oauth.conftest import App, register


def give_role(scene, role):
    set_role(scene.store, scene.people["operator"], role, actor=COMMAND_LINE)


def deactivate(scene):
    scene.people["operator"].is_active = False
    scene.people["operator"].save()


def shop_tools(app, tokens):
    return [name for name in app.agent(tokens).tools() if name.startswith("shop_")]


def may_write(app, tokens):
    app.scene.world.settle()
    return not all(tool["annotations"]["readOnlyHint"] for tool in app.agent(tokens).tools().values())


def test_a_token_opens_exactly_one_store_until_it_expires(app, scene):
    scene.world.change_store("bolt", oauth=True)
    tokens = app.connect("superuser")
    assert (app.status(tokens), app.status(tokens, "bolt")) == (200, 401)
    assert app.status({"access_token": tokens["refresh_token"]}) == 401
    assert app.refresh(tokens, resource=scene.other.mcp_url).json()["error"] == "invalid_target"

    audiences = [[], [scene.world.gateway.url], [scene.other.mcp_url]]
    expired = {"resource": [scene.store.mcp_url], "expires": timezone.now()}
    for change in [*({"resource": each} for each in audiences), expired]:
        AccessToken.objects.update(**change)
        Tenant.touch()
        assert app.status(tokens) == 401, change
    assert app.status(app.refresh(tokens).json()) == 200


def test_a_code_works_once_and_only_as_it_was_asked_for(app, scene):
    code = app.code()
    faults = [
        {"code_verifier": "w" * 50},
        {"code_verifier": "é"},
        {"code_verifier": ""},
        {"redirect_uri": "https://else.example/"},
        {"resource": scene.other.mcp_url},
        {"resource": "https://["},
        {"client_id": register().json()["client_id"]},
        {"client_id": "\0"},
        *({"grant_type": each} for each in ("password", "client_credentials", "openid", "")),
    ]
    for changes in faults:
        response = app.trade(code, **changes)
        assert response.status_code in (400, 401), changes
        assert response.json()["error"]
    assert app.trade(code, resource=scene.store.mcp_url).status_code == 200
    assert app.trade(code).json()["error"] == "invalid_grant"


def test_codes_and_tokens_are_stored_as_digests(app):
    code, tokens = app.code(), app.refresh(app.connect()).json()
    models = (Code, AccessToken, RefreshToken, Grant, AuditEntry)
    stored = serializers.serialize("json", [row for model in models for row in model.objects.all()])

    assert not any(secret in stored for secret in (code, tokens["access_token"], tokens["refresh_token"]))


def pair(tokens):
    return tokens["access_token"], tokens["refresh_token"]


def let_the_grace_pass():
    RefreshToken.objects.update(created=timezone.now() - REFRESH_GRACE)


def test_using_a_refresh_token_again_after_the_grace_ends_the_grant(app):
    first = app.connect()
    second = app.refresh(first).json()
    assert (app.status(first), app.status(second)) == (401, 200)
    assert App(app.scene, register().json()["client_id"]).refresh(first).status_code == 400
    assert app.status(second) == 200
    let_the_grace_pass()

    assert app.refresh(first).json()["error"] == app.refresh(second).json()["error"] == "invalid_grant"
    assert app.status(second) == 401
    assert AuditEntry.objects.get(action="grant.revoked").details == {"token_reused": True}


@pytest.mark.parametrize("kind", ["access_token", "refresh_token"])
def test_an_app_that_gives_up_a_token_ends_its_own_access_and_no_other(app, scene, kind):
    leaving, staying = app.connect(), app.connect()
    url = httpx.get(f"{scene.world.gateway.url}/.well-known/oauth-authorization-server").json()["revocation_endpoint"]

    assert httpx.post(url, data={"client_id": app.client_id}).json()["error"] == "invalid_request"
    for token in ("unknown\0é", leaving[kind], leaving[kind]):
        assert httpx.post(url, data={"client_id": app.client_id, "token": token}).status_code == 200

    assert (app.status(leaving), app.refresh(leaving).status_code, app.status(staying)) == (401, 400, 200)
    assert AuditEntry.objects.get(action="grant.revoked").actor == "operator (Chat)"


def test_refreshes_at_once_all_get_tokens_that_work_now_and_later(app, scene):
    form = {"grant_type": "refresh_token", "client_id": app.client_id, "refresh_token": app.connect()["refresh_token"]}
    with httpx.Client(base_url=scene.world.gateway.url, timeout=60) as http, ThreadPoolExecutor(8) as threads:
        together = Barrier(8)

        def refresh_and_call(_):
            together.wait()
            tokens = http.post("/oauth/token", data=form).json()
            return tokens, app.agent(tokens).post("tools/list").status_code

        answers, statuses = zip(*threads.map(refresh_and_call, range(8)), strict=True)

    assert statuses == (200,) * 8
    assert len(set(map(pair, answers))) == 1
    let_the_grace_pass()
    later = app.refresh(answers[0]).json()
    assert set(pair(later)).isdisjoint(pair(answers[0]))
    assert app.status(later) == 200


def test_a_long_burst_of_old_and_new_refresh_tokens_ends_nobodys_access_token(app, scene):
    first = app.connect()
    second = app.refresh(first).json()
    RefreshToken.objects.update(created=timezone.now() - timedelta(seconds=100))
    AccessToken.objects.update(expires=timezone.now() + timedelta(seconds=3500))

    for held in (second, first, second):
        again = app.refresh(held).json()
        assert pair(again) == pair(second) and 3000 < again["expires_in"] <= 3500
    assert app.refresh(first, resource=scene.other.mcp_url).json()["error"] == "invalid_target"
    assert app.status(second) == 200


def test_the_grace_covers_only_the_last_refresh_and_not_a_revoked_grant(app):
    first = app.connect()
    second = app.refresh(first).json()
    let_the_grace_pass()
    third = app.refresh(second).json()

    assert [app.refresh(each).status_code for each in (second, first, second, third)] == [200, 400, 400, 400]
    assert app.status(third) == 401


@pytest.mark.parametrize(
    "end",
    [
        lambda scene: (give_role(scene, None), give_role(scene, Role.OWNER)),
        deactivate,
        lambda scene: scene.people["operator"].delete(),
        lambda scene: (scene.world.change_store(oauth=False), scene.world.change_store(oauth=True)),
        lambda scene: close_tenant(scene.store, actor=COMMAND_LINE),
    ],
    ids=["membership", "deactivated", "deleted", "switch", "closed"],
)
def test_tokens_end_for_good_with_what_they_rest_on(app, scene, end):
    tokens, code = app.connect(), app.code()
    assert app.status(tokens) == 200

    end(scene)

    assert (app.status(tokens), app.refresh(tokens).status_code, app.trade(code).status_code) == (401, 400, 400)
    assert AuditEntry.objects.filter(action="grant.revoked").count() == 2


def test_a_viewer_only_reads_also_after_a_demotion(app, scene):
    viewers, operators = app.connect("viewer"), app.connect()
    assert (may_write(app, viewers), may_write(app, operators)) == (False, True)

    give_role(scene, Role.VIEWER)
    assert not may_write(app, operators)
    give_role(scene, Role.OWNER)
    assert not may_write(app, app.refresh(operators).json())


@pytest.mark.parametrize("registers_again", [False, True])
def test_reconnecting_for_reads_takes_writing_from_that_apps_earlier_access(app, scene, registers_again):
    other_app = App(scene, register(client_name="Other").json()["client_id"])
    earlier, code, others, colleagues = app.connect(), app.code(), other_app.connect(), app.connect("owner")
    again = App(scene, register(client_name="Chat").json()["client_id"]) if registers_again else app

    again.connect(read_only="on")

    assert not may_write(app, earlier)
    assert may_write(app, others) and may_write(app, colleagues)
    assert may_write(app, again.connect())
    assert not may_write(app, app.refresh(earlier).json()) and not may_write(app, app.trade(code).json())


def test_reconnecting_with_tool_sets_leaves_earlier_access_only_what_both_allow(app, scene):
    scene.world.apply({"toolsets": {"one": {"include": ["shop_get_item"]}, "two": {"include": ["shop_delete_item"]}}})
    scene.world.change_store(toolsets=["reading", "one", "two"])
    one, two, reading = (ToolSet.objects.get(name=name).pk for name in ("one", "two", "reading"))
    whole = app.connect()
    both = app.connect(toolsets=[one, two])
    app.connect(toolsets=[one, reading])
    scene.world.settle()

    assert [shop_tools(app, each) for each in (whole, both)] == [["shop_get_item"]] * 2
    app.connect(toolsets=two)
    assert app.status(whole) == app.status(both) == 401


def test_narrowing_survives_a_refresh_and_follows_its_tool_set(app, scene):
    tokens = app.refresh(app.connect(toolsets=ToolSet.objects.get(name="reading").pk), scope="all").json()
    assert not may_write(app, tokens)

    scene.world.change_store(toolsets=[])
    scene.world.apply({"toolsets": {"reading": {"include": ["shop_get_item"]}}})
    assert shop_tools(app, tokens) == ["shop_get_item"]
    ToolSet.objects.get(name="reading").delete()
    scene.world.settle()
    assert app.agent(tokens).tools() == {}


def test_a_held_write_belongs_to_the_grant_and_not_to_a_token(app, scene):
    scene.world.change_store(writes="approve")
    tokens, boss = app.connect(), scene.people["owner"]
    for item in (1, 2):
        app.agent(tokens).call("shop_delete_item", id=item)
    first, second = Approval.objects.all()
    AccessToken.objects.update(expires=timezone.now())
    Tenant.touch()

    assert approve(first, actor=boss).outcome == Outcome.OK
    assert app.agent(app.refresh(tokens).json()).call("check_approval", id=str(first.uid)).json["status"] == "done"
    give_role(scene, None)
    assert Approval.objects.get(pk=second.pk).status == Approval.Status.CANCELLED


@pytest.fixture
def no_polling(monkeypatch):
    monkeypatch.setattr(directory, "POLL_SECONDS", 3600)


def test_a_new_token_needs_no_poll_and_its_reads_make_no_query(no_polling, app, monkeypatch):
    queries, execute = [], CursorWrapper._execute
    agent = app.agent(app.connect())
    assert agent.post("tools/list").status_code == 200

    monkeypatch.setattr(CursorWrapper, "_execute", lambda *each: queries.append(each[1]) or execute(*each))
    assert not agent.call("shop_get_item", id=1).is_error
    assert agent.post("tools/list", headers={"authorization": "Bearer prt_wrong"}).status_code == 401
    assert [sql for sql in queries if "oauth2" in sql or "gateway_grant" in sql or '"stamp"' in sql] == []


def test_tidying_clears_what_has_lapsed_and_keeps_the_rest(app):
    app.connect("owner")
    app.code()
    register()
    long_ago = timezone.now() - timedelta(days=31)
    AccessToken.objects.update(expires=long_ago)
    Code.objects.update(expires=long_ago)
    live = app.connect()
    Application.objects.update(updated=long_ago)
    new = register().json()["client_id"]

    tidy()

    assert [model.objects.count() for model in (Grant, AccessToken, RefreshToken, Code)] == [1, 1, 1, 0]
    assert {client.client_id for client in Application.objects.all()} == {app.client_id, new}
    assert app.status(app.refresh(live).json()) == 200


def test_resetting_a_person_ends_their_apps(app):
    tokens = app.connect("operator")

    call_command("reset_user", "operator", stdout=StringIO(), stderr=StringIO())

    assert app.status(tokens) == 401
