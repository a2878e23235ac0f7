"""A person's call as the playground and the recipe editor show it: its result, request and inner calls."""

from typing import Any
from uuid import UUID

import msgspec

from common.json import json_text, load_json
from gateway.call_log.queries import made_by, with_call_counts
from gateway.models import Outcome
from gateway.outcomes import Result
from tenants.models import Tenant

_INNER_CALLS = 10


def result_context(store: Tenant, uid: UUID, result: Result) -> dict[str, Any]:
    """Returns the context of templates/gateway/tools/result.html."""
    shown: dict[str, Any] = {"result": result, "blocks": [_indented(block) for block in result.blocks]}
    if result.outcome == Outcome.RUNNING:
        shown["progress"] = load_json(result.blocks[0])["progress"]
    if logged := with_call_counts(store.calls.filter(uid=uid)):
        shown |= {"logged": logged[0], "inner": made_by(store.calls.all(), uid).order_by("at", "pk")[:_INNER_CALLS]}
    if sent := result.request:
        lines = [f"{sent['method']} {sent['url']}", *(f"{name}: {value}" for name, value in sent["headers"].items())]
        shown["request_head"] = "\n".join(lines)
        if "body" in sent:
            shown["request_body"] = _indented(body if isinstance(body := sent["body"], str) else json_text(body))
    return shown | {"store_id": store.pk, "uid": uid}


def _indented(text: str) -> str:
    try:
        return msgspec.json.format(text)
    except (msgspec.DecodeError, RecursionError):
        return text
