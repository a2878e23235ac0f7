"""Ends the lowered risks that were set for another method, path or risk than their tool now has."""

import re
from typing import Any

from django.db import migrations

RISKS = ["read", "write", "destructive"]


def end_outlived_overrides(apps: Any, schema_editor: Any) -> None:
    tools, trail = apps.get_model("specs", "Tool").objects, apps.get_model("specs", "AuditEntry").objects
    for tool in list(tools.exclude(risk="").exclude(serving=None)):
        now = tool.serving
        if RISKS.index(tool.risk) >= RISKS.index(now.risk):
            continue
        entries = trail.filter(action="tool.overridden", target=tool.name, details__has_key="risk")
        set_at = max(entries.values_list("at", flat=True), default=tool.api.created_at)
        # A change that was decided or rolled back since then may have replaced the version that staff judged.
        later = tool.changes.filter(decided_at__gt=set_at)
        judged = [change.before for change in later.filter(status="accepted")]
        for change in later.filter(run__rolled_back_at__gt=set_at):
            judged += [change.before, change.after]
        if any(version and differs(version, now) for version in judged):
            details = {"risk": [tool.risk, ""]}
            trail.create(actor="Portaria", action="tool.overridden", target=tool.name, details=details)
            tools.filter(pk=tool.pk).update(risk="")


def differs(judged: Any, now: Any) -> bool:
    routes = {(version.method, re.sub(r"\{[^{}]*\}", "{}", version.path)) for version in (judged, now)}
    return len(routes) > 1 or RISKS.index(judged.risk) < RISKS.index(now.risk)


class Migration(migrations.Migration):
    dependencies = [("specs", "0001_initial")]

    operations = [migrations.RunPython(end_outlived_overrides, migrations.RunPython.noop)]
