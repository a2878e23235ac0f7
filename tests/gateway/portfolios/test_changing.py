"""One change set across stores."""

from common.audit import COMMAND_LINE, AuditEntry
from gateway.approvals.deciding import approve
from gateway.approvals.words import words_of
from gateway.models import Approval, Call
from tenants.models import Role, Tenant
from tenants.stores.portfolios import remove_store
from tests.gateway.portfolios.support import staff, store_of
from tests.gateway.writes.shop import ended


def propose(agent, *slugs):
    rows = [{"tool": "shop_create_refund", "arguments": {"amount": 5}, "store": slug} for slug in slugs]
    return agent.call("propose_changes", title="Planted title", reason="Planted reason", changes=rows)


def test_each_stores_policy_and_people_decide_its_own_rows(group, world, upstream):
    for slug in ("bolt", "cafe"):
        world.change_store(slug, writes="approve")
    request = propose(group, "acme", "bolt", "cafe").json["id"]
    parts = {part.tenant.slug: part for part in Approval.objects.filter(uid=request)}
    assert {slug: ended(part) for slug, part in parts.items()} == {"acme": "done", "bolt": "pending", "cafe": "pending"}
    assert propose(group, "acme", "bolt", "cafe").json["id"] == request

    approve(parts["bolt"], actor=(merchant := staff("merchant", bolt=Role.APPROVER)))

    assert [store_of(sent) for sent in upstream.received] == ["acme", "bolt"]
    report = group.call("check_approval", id=request).json
    assert (report["status"], report["stores"]) == ("pending", {"acme": "done", "bolt": "done", "cafe": "pending"})
    everywhere = staff("agency", acme=Role.VIEWER, bolt=Role.VIEWER, cafe=Role.VIEWER)
    assert (words_of(parts["bolt"], merchant), words_of(parts["bolt"], everywhere).title) == (None, "Planted title")
    assert "Planted" not in str([*Approval.objects.values(), *AuditEntry.objects.values()])
    world.settle()
    outer = dict(Call.objects.filter(parent=None).values_list("uid", "tenant"))
    assert all(outer[call.parent] == call.tenant_id for call in Call.objects.exclude(parent=None))


def test_a_row_with_no_store_or_a_store_that_refuses_it_stores_nothing(group, world):
    world.change_store("cafe", writes="deny")

    for slug, complaint in [(None, "name one in `store`"), ("other", "no store 'other'"), ("cafe", "allows no writes")]:
        answer = propose(group, "acme", slug)
        assert ("Row 2" in answer.text, complaint in answer.text) == (True, True)
    assert not Approval.objects.exists()


def test_a_store_that_leaves_takes_its_rows_out_of_the_set(group, agency, world):
    for slug in ("acme", "bolt"):
        world.change_store(slug, writes="approve")
    request = propose(group, "acme", "bolt").json["id"]
    assert [ended(part) for part in Approval.objects.all()] == ["pending"] * 2

    remove_store(agency, Tenant.objects.get(slug="bolt"), actor=COMMAND_LINE)
    world.settle()

    assert dict(Approval.objects.values_list("tenant__slug", "status")) == {"acme": "pending", "bolt": "cancelled"}
    assert group.call("check_approval", id=request).json["rows"] == {"pending": 1}
    assert "no request with this id" in world.agent().call("check_approval", id=request).text
