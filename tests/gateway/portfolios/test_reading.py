"""One question for many stores."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from gateway.call_log.queries import code_of
from gateway.endpoint.menu import portfolio_instructions
from gateway.jobs.across import joined
from gateway.models import Call, Outcome
from gateway.outcomes import Result
from gateway.runtime.scope import snapshot_of
from tenants.models import Role, Tenant
from tests.gateway.portfolios.support import ask, staff, store_of
from tests.support.serving import eventually
from tests.support.upstream import Answer

WALK = "{s['slug']: (await call('shop_get_item', {'id': 1}, store=s['slug']))['name'] for s in stores}"


def own(*slugs):
    return {slug: slug for slug in slugs}


def test_a_read_goes_to_the_chosen_stores_or_to_all(group, world):
    assert ask(group).json == {"results": own("acme", "bolt", "cafe"), "errors": {}}
    assert ask(group, stores=["cafe", " Acme", "cafe"]).json["results"] == own("cafe", "acme")

    world.settle()
    assert sorted(Call.objects.values_list("tenant__slug", flat=True)) == ["acme", "acme", "bolt", "cafe", "cafe"]
    assert set(Call.objects.values_list("tool", "caller")) == {("shop_get_item", "agent 1 (agency)")}


def test_each_stores_own_tools_quota_and_masking_apply(group, world, upstream):
    world.change_store("acme", personal_data="show")
    world.change_store("cafe", disable=["shop_get_item"])
    world.change_store("bolt", quota={"per_day": 1})
    upstream.answer(Answer({"name": "planted@example.test"}))

    first, second = ask(group).json, ask(group).json

    assert first["results"]["acme"] == "planted@example.test" != first["results"]["bolt"]
    assert (list(first["errors"]), list(second["errors"])) == (["cafe"], ["bolt", "cafe"])
    found = group.call("search_tools", query="get item").json["tools"]
    assert {tool["name"]: tool.get("not_in") for tool in found[:1]} == {"shop_get_item": "cafe"}
    assert group.call("describe_tool", name="shop_get_item").json["not_in"] == "cafe"


def test_a_slow_or_failing_store_costs_only_its_own_answer(settings, group, upstream):
    settings.JOB_AFTER_SECONDS, release = 4, threading.Event()

    def answer(sent):
        if store_of(sent) == "bolt":
            release.wait(60)
        return Answer({"name": store_of(sent)}, 400 if store_of(sent) == "cafe" else 200)

    upstream.handler = answer
    given = ask(group).json
    release.set()

    assert given["results"] == own("acme")
    assert ("did not answer" in given["errors"]["bolt"], "400" in given["errors"]["cafe"]) == (True, True)


def test_a_recipe_runs_in_each_store_as_that_stores_own_call(group, world):
    recipe = {
        "title": "Name",
        "description": "Names an item.",
        "code": "(await call('shop_get_item', {'id': 1}))['name']",
    }
    world.apply({"apis": {"shop": {"recipes": {"name_item": recipe}}}})

    assert group.call("call_read_tool", name="shop_name_item").json["results"] == own("acme", "bolt", "cafe")

    world.settle()
    outer = {call.uid: call.tenant_id for call in Call.objects.filter(tool="shop_name_item")}
    assert dict(Call.objects.filter(tool="shop_get_item").values_list("parent", "tenant")) == outer


def test_a_recipe_across_stores_leaves_workers_to_other_stores(settings, world, agency, upstream):
    settings.LIMITS, release = replace(settings.LIMITS, script_workers=3), threading.Event()
    recipe = {"title": "Name", "description": "Names an item.", "code": "await call('shop_get_item', {'id': 1})"}
    world.apply({"apis": {"shop": {"recipes": {"name_item": recipe}}}})
    upstream.handler = lambda sent: release.wait(60) and Answer(store_of(sent))
    group, outsider = world.portfolio_agent(agency), world.agent("other")

    with ThreadPoolExecutor(1) as pool:
        across = pool.submit(group.call, "call_read_tool", name="shop_name_item")
        try:
            eventually(lambda: across.done() or len(upstream.received) >= 2, seconds=30)
            assert not across.done(), across.result().text
            assert (outsider.call("run_script", code="1 + 1").json, len(upstream.received)) == (2, 2)
        finally:
            release.set()

    assert across.result().json["results"] == own("acme", "bolt", "cafe")


def test_a_script_names_a_store_in_each_call_and_only_staff_of_all_see_its_code(group, world):
    assert group.call("run_script", code=WALK).json == own("acme", "bolt", "cafe")

    world.settle()
    outer = Call.objects.filter(tool="run_script")
    assert dict(Call.objects.exclude(parent=None).values_list("parent", "tenant")) == dict(
        outer.values_list("uid", "tenant")
    )
    some, every = staff("some", acme=Role.OWNER), staff("every", acme=Role.OWNER, bolt=Role.VIEWER, cafe=Role.VIEWER)
    assert [code_of(outer.get(tenant__slug="acme"), reader) for reader in (some, every)] == ["", WALK]
    assert "name one in `store`" in group.call("run_script", code="await call('shop_get_item', {'id': 1})").text
    world.change_store("bolt", scripts=False)
    assert "switched off in bolt" in group.call("run_script", code=WALK).text


def test_a_store_that_is_suspended_while_a_script_runs_is_out_of_its_reach(settings, group, world, upstream):
    settings.JOB_AFTER_SECONDS, release = 0.3, threading.Event()
    upstream.handler = lambda sent: (store_of(sent) == "acme" or release.wait(60)) and Answer({"name": "planted"})
    job = group.call("run_script", code=WALK).json["job"]
    eventually(lambda: len(upstream.received) == 2)

    world.change_store("acme", status="suspended")
    release.set()

    answer = eventually(lambda: '"progress"' not in (each := group.call("check_job", id=job)).text and each)
    assert (answer.is_error, "planted" in answer.text) == (True, False)


def test_nothing_crosses_between_stores_or_portfolios_under_load(settings, agency, world, upstream):
    settings.JOB_AFTER_SECONDS = 30
    members = {"agency": ("acme", "bolt", "cafe"), "second": ("cafe", "other")}
    second = world.add_portfolio("second", *members["second"])
    agents = {"agency": world.portfolio_agent(agency), "second": world.portfolio_agent(second)}
    upstream.handler = lambda sent: Answer({"name": f"{store_of(sent)} {sent.path.rpartition('/')[2]}"})

    def exchange(number):
        name = [*members][number % 2]
        if number % 3:
            arguments = {"id": f"{name}{number}", "_select": "name"}
            given = agents[name].call("call_read_tool", name="shop_get_item", arguments=arguments).json["results"]
        else:
            given = agents[name].call("run_script", code=WALK.replace("1}", f"'{name}{number}'}}")).json
        assert given == {slug: f"{slug} {name}{number}" for slug in members[name]}

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(exchange, range(60)))

    world.settle()
    logged = Call.objects.filter(tool="shop_get_item").values_list("caller", "tenant__slug")
    assert sorted((caller[9:-1], slug) for caller, slug in logged) == sorted(
        (name, slug) for name, slugs in members.items() for slug in slugs * 30
    )
    settings.JOB_AFTER_SECONDS = 0.001
    job = agents["agency"].call("run_script", code=WALK).json["job"]
    for stranger in (agents["second"], world.portfolio_agent(agency), world.agent()):
        assert "no job with this id" in stranger.call("check_job", id=job).text


def test_the_instructions_stay_brief_for_500_stores(agency):
    acme = snapshot_of(Tenant.objects.get(slug="acme"))

    text = portfolio_instructions("Agency", [replace(acme, slug=f"store-{number}") for number in range(500)])

    assert ("store-0, store-1" in text, "and 440 more" in text, len(text) < 2_000) == (True, True, True)


@given(st.lists(st.tuples(st.integers(0, 3_000), st.booleans(), st.booleans()), min_size=1, max_size=40))
def test_long_results_are_cut_evenly_and_no_store_goes_unsaid(shapes):
    results = {
        f"s{number}x": Result(
            [json.dumps([7] * size, separators=(",", ":")), *[f"One page of {number}."] * has_note],
            Outcome.UPSTREAM_ERROR if fails else Outcome.OK,
        )
        for number, (size, has_note, fails) in enumerate(shapes)
    }

    body, *notes = joined(results, 12_000).blocks

    answer, said = json.loads(body), "".join(notes)
    assert [*sorted(answer["results"] | answer["errors"])] == sorted(results)
    assert len(body) + len(said) <= 13_000
    cut = {
        slug: len(value) for slug, value in answer["results"].items() if value != json.loads(results[slug].blocks[0])
    }
    assert len(set(cut.values())) <= 1
    assert all(slug in said for slug in answer["results"] if slug in cut or len(results[slug].blocks) > 1)
