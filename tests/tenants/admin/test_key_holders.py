"""A key holds no more than the person whose name it has, nor than the person who made it."""

import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from common.audit import COMMAND_LINE
from tenants.models import Key, Role
from tenants.staff.keys import create_key
from tenants.staff.memberships import set_role
from tenants.staff.people import save_person
from tests.gateway.api.support import Script
from tests.support.documents import overlay, traits
from tests.support.serving import Agent


def make_key(scene, maker, owner=None, **options):
    name = f"key {Key.objects.count()}"
    secret = create_key(scene.store, name, actor=scene.people[maker], owner=scene.people.get(owner), **options)[1]
    return Agent(f"{scene.world.gateway.url}/t/acme/mcp", secret)


def reach(scene, *agents):
    def of(agent):
        if agent.post("tools/list").status_code == 401:
            return "nothing"
        return "writes" if "shop_delete_item" in agent.tools() else "reads"

    scene.world.settle()
    return list(map(of, agents))


def give_role(scene, person, role):
    set_role(scene.store, scene.people[person], role, actor=COMMAND_LINE)


def test_no_page_or_route_makes_a_writing_key_in_a_viewers_name(scene):
    url, form = reverse("admin:store_key_add", args=[scene.store.pk]), {"name": "a", "owner": scene.people["viewer"].pk}
    script, route, body = Script.of(scene.people["operator"]), "tenants/acme/keys/", {"name": "b", "owner": "viewer"}

    assert "viewer is a viewer" in scene.client("operator").post(url, form).text
    assert list(script.refused(400, "POST", route, body | {"read_only": False})["fields"]) == ["read_only"]
    assert Key.objects.count() == 1

    scene.client("operator").post(url, form | {"read_only": "on"})
    assert script.ok("POST", route, body)["key"]["maker"] == "operator"
    assert [key.read_only for key in Key.objects.filter(owner=scene.people["viewer"])] == [True, True]


LEAVING = {
    "removed": lambda scene: give_role(scene, "operator", None),
    "deactivated": lambda scene: save_person(scene.people["operator"], {"is_active": False}, actor=COMMAND_LINE),
    "deleted": lambda scene: User.objects.filter(username="operator").delete(),
}


@pytest.mark.parametrize("leaving", LEAVING)
def test_every_key_that_an_operator_made_ends_with_them(scene, leaving):
    made = [make_key(scene, "operator", owner) for owner in ("viewer", "owner", None)]
    assert reach(scene, *made) == ["reads", "writes", "writes"]

    LEAVING[leaving](scene)

    assert reach(scene, *made) == ["nothing"] * 3
    assert list(Key.objects.filter(revoked_at=None)) == [scene.key]


def test_an_owners_key_for_a_service_stays_and_one_in_anothers_name_does_not(scene):
    service, lent = make_key(scene, "owner"), make_key(scene, "owner", "operator")
    page = scene.client("superuser").get(
        reverse("admin:store_staff_remove", args=[scene.store.pk, scene.people["owner"].pk])
    )

    give_role(scene, "owner", None)

    assert [key.owner for key in page.context["keys"]] == [scene.people["operator"]]
    assert reach(scene, service, lent) == ["writes", "nothing"]


def test_a_demotion_limits_a_persons_keys_and_those_that_they_made_for_good(scene):
    keys = [make_key(scene, "operator", "owner"), make_key(scene, "operator"), make_key(scene, "owner", "operator")]

    give_role(scene, "operator", Role.VIEWER)
    assert reach(scene, *keys) == ["reads"] * 3
    give_role(scene, "operator", Role.OWNER)
    assert reach(scene, *keys) == ["reads"] * 3


def test_a_viewers_key_gets_no_restricted_tool_also_where_they_were_a_superuser(scene):
    restricting = overlay(traits("/items/{id}", "get", restricted=True))
    scene.world.add_api("till", overlay=restricting)
    scene.world.add_store(api="till", enable=["*", "till_get_item"])
    scene.people["viewer"] = save_person(scene.people["viewer"], {"is_superuser": True}, actor=COMMAND_LINE)
    reading, operators = (make_key(scene, name, name, read_only=True) for name in ("viewer", "operator"))
    scene.world.settle()
    assert "till_get_item" in reading.tools()

    save_person(scene.people["viewer"], {"is_superuser": False}, actor=COMMAND_LINE)
    scene.world.settle()

    assert "till_get_item" not in reading.tools() and "till_get_item" in operators.tools()


def test_a_former_superuser_who_is_a_viewer_keeps_no_writing_key(scene):
    scene.people["viewer"] = save_person(scene.people["viewer"], {"is_superuser": True}, actor=COMMAND_LINE)
    key = make_key(scene, "viewer", "viewer")

    save_person(scene.people["viewer"], {"is_superuser": False}, actor=COMMAND_LINE)
    give_role(scene, "viewer", Role.OPERATOR)

    assert reach(scene, key) == ["reads"]
