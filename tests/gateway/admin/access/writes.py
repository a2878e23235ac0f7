from django.utils import timezone

from gateway.models import Approval
from tests.gateway.admin.access import Rule, model_rules


def approval(scene):
    return Approval.objects.create(tenant=scene.store, tool="shop_delete_item", expires_at=timezone.now())


RULES = {
    **model_rules("gateway_approval", see="viewer", obj=approval),
    "admin:approval": Rule("viewer", "operator", lambda scene: [approval(scene).uid]),
    # These two take their rows from the query; tests/gateway/writes/test_pages.py tries them as each person.
    "admin:approvals_review": Rule("stranger"),
    "admin:undo": Rule("stranger"),
    "admin:settle": Rule("operator", arguments=lambda scene: [scene.call.pk]),
}
