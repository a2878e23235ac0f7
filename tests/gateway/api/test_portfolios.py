"""Portfolios and their keys. `agency` has acme and the stranger's bolt."""

import pytest
from django.utils import timezone

from tenants.models import Key, Membership, Role
from tests.support.serving import Agent


@pytest.fixture
def agency(scene):
    return scene.world.add_portfolio("agency", "acme", "bolt")


def test_an_owner_makes_a_portfolio_and_a_key_that_works_until_it_is_revoked(scene, script):
    Membership.objects.create(tenant=scene.other, user=scene.people["owner"], role=Role.OWNER)
    owner = script("owner")
    assert owner.ok("POST", "portfolios/", {"slug": "ours", "tenants": ["acme"]})["tenants"] == ["acme"]
    made = owner.ok("POST", "portfolios/ours/keys/", {"name": "bot", "owner": None, "read_only": True, "per_day": 9})
    assert owner.ok("PATCH", "portfolios/ours/", {"name": "Ours", "tenants": ["bolt", "acme"]})["name"] == "Ours"

    agent = Agent(f"{scene.world.gateway.url}/p/ours/mcp", made["secret"])
    assert made["mcp_url"].endswith("/p/ours/mcp")
    assert [store["slug"] for store in agent.call("find_stores").json] == ["acme", "bolt"]
    [key] = owner.rows("portfolios/ours/keys/?state=live")
    assert (key["id"], key["tenants"], key["read_only"]) == (made["key"]["id"], ["acme", "bolt"], True)
    assert [each["portfolio"] for each in owner.rows("tenants/acme/keys/")] == ["ours", None]
    assert [each["portfolio"] for each in owner.ok("GET", "tenants/acme/quota/")["keys"]] == ["ours"]

    owner.ok("DELETE", f"portfolios/ours/keys/{key['id']}/")
    scene.world.settle()
    assert agent.post("tools/list").status_code == 401
    assert [each["tenants"] for each in owner.rows("portfolios/ours/keys/?state=revoked")] == [[]]
    owner.ok("DELETE", "portfolios/ours/")
    assert owner.rows("portfolios/") == []


def test_a_person_sees_and_changes_only_their_own_stores_part(scene, script, agency):
    owner, superuser = script("owner"), script("superuser")
    key = superuser.ok("POST", "portfolios/agency/keys/", {"name": "bot", "owner": None})["key"]
    script("stranger").ok("POST", "portfolios/agency/keys/", {"name": "theirs"})
    Key.objects.filter(tenant=scene.other).update(last_used_at=timezone.now())

    assert [each["tenants"] for each in owner.rows("portfolios/")] == [["acme"]]
    [seen] = owner.rows("portfolios/agency/keys/")
    assert (seen["tenants"], seen["last_used_at"]) == (["acme"], None)
    assert superuser.rows("portfolios/agency/keys/?name=bot")[0]["last_used_at"]
    assert (
        "every store" in owner.refused(400, "POST", "portfolios/agency/keys/", {"name": "a", "owner": None})["message"]
    )
    owner.refused(403, "PATCH", "portfolios/agency/", {"name": "Mine"})
    owner.refused(403, "DELETE", "portfolios/agency/")

    owner.ok("DELETE", f"portfolios/agency/keys/{key['id']}/")
    assert superuser.rows("portfolios/agency/keys/?name=bot&state=live")[0]["tenants"] == ["bolt"]
    owner.ok("PATCH", "portfolios/agency/", {"tenants": []})
    assert superuser.ok("GET", "portfolios/agency/")["tenants"] == ["bolt"]
    assert owner.refused(404, "GET", "portfolios/agency/") == owner.refused(404, "GET", "portfolios/none/")


def test_anothers_store_is_refused_as_one_that_does_not_exist(script, agency):
    owner = script("owner")

    answers = {
        str(owner.refused(400, "PATCH", "portfolios/agency/", {"tenants": ["acme", slug]})).replace(slug, "")
        for slug in ("bolt", "nobody")
    }

    assert len(answers) == 1
    assert "Only an owner" in str(
        script("operator").refused(400, "POST", "portfolios/", {"slug": "a", "tenants": ["acme"]})
    )
