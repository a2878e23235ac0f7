"""Ends an override that lowers a tool's risk, once it no longer describes the tool."""

import logging
from collections.abc import Iterable
from functools import partial
from typing import Any

from django.db import transaction
from django.urls import reverse

from common.audit import PORTARIA, record
from common.notices import notify, superusers
from specs.compiler.definition import RISKS
from specs.compiler.routes import shape
from specs.models import Change, Tool, ToolVersion

logger = logging.getLogger(__name__)


def accepting_ends_override(change: Change) -> bool:
    if change.status != Change.Status.WAITING or not change.tool.risk:
        return False
    return change.after is not None and _ends(change.tool, change.after)


def _ends(tool: Tool, version: ToolVersion) -> bool:
    """Returns whether serving `version` would end the tool's risk override.

    A lowered risk is a judgement of the version that serves or, where none has yet, of any that was proposed.
    """
    if not tool.risk or _rank(tool.risk) >= _rank(version.risk):
        return False
    judged = tool.versions.filter(pk=tool.serving_id) if tool.serving_id else tool.versions.all()
    return tool.hides_merging(version.operation) or any(
        (method, shape(path)) != (version.method, shape(version.path)) or _rank(risk) < _rank(version.risk)
        for method, path, risk in judged.values_list("method", "path", "risk")
    )


def end_outlived_overrides(versions: Iterable[ToolVersion]) -> None:
    """Call it in the transaction that makes these versions serve or rebuilds them, before it writes them."""
    by_tool = {version.tool_id: version for version in versions}
    for tool in Tool.objects.exclude(risk=""):
        if (version := by_tool.get(tool.pk)) and _ends(tool, version):
            record(PORTARIA, "tool.overridden", tool.name, risk=[tool.risk, ""])
            text = f"{tool.name} has changed, so its risk override ({tool.risk}) has ended. It is now {version.risk}."
            tool.risk = ""
            tool.save(update_fields=["risk"])
            transaction.on_commit(partial(_tell, tool, text))


def _tell(tool: Tool, text: str) -> None:
    logger.warning(text)
    notify("override.ended", text, reverse("admin:specs_tool_change", args=[tool.pk]), superusers())


def _rank(risk: Any) -> int:
    return RISKS.index(risk)
