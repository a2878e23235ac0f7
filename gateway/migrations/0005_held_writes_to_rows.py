"""Makes each held write a change set of one row."""

from typing import Any

from django.db import migrations
from django.db.migrations.exceptions import IrreversibleError
from django.db.models import F

_ROW_STATUS = {"running": "sending", "done": "done", "failed": "failed", "unknown": "unknown"}


def add_rows(apps: Any, _editor: Any) -> None:
    approvals, calls, rows = (apps.get_model("gateway", name).objects for name in ("Approval", "Call", "Change"))
    approvals.update(notified_at=F("created_at"))
    for pk in list(approvals.values_list("pk", flat=True)):
        approval = approvals.get(pk=pk)
        status, outcome = _ROW_STATUS.get(approval.status, "pending"), ""
        if call := approval.call_uid and calls.filter(uid=approval.call_uid).first():
            calls.filter(pk=call.pk).update(allowed_by=approval.decided_by or None)
            outcome = call.outcome
            if call.undone_at and status == "done":
                approvals.filter(pk=pk).update(status=(status := "undone"))
        rows.create(
            tenant_id=approval.tenant_id,
            approval=approval,
            tool=approval.tool,
            risk=approval.risk,
            status=status,
            outcome=outcome,
            call_uid=approval.call_uid,
            encrypted_request=approval.encrypted_request,
            encrypted_result=approval.encrypted_result,
        )


def require_no_rows(apps: Any, _editor: Any) -> None:
    if apps.get_model("gateway", "Change").objects.exists():
        raise IrreversibleError("Change sets cannot be turned back into held writes. Restore a backup.")


class Migration(migrations.Migration):
    dependencies = [("gateway", "0004_change_sets")]
    operations = [migrations.RunPython(add_rows, require_no_rows)]
