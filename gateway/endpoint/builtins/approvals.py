"""The built-in tool `check_approval`."""

from django.db import Error as DatabaseError

from common.database import MayBeCommitted
from gateway.approvals.status import report
from gateway.call_log.writer import Entry
from gateway.calls.pipeline import CallRequest
from gateway.endpoint.builtins.base import BuiltInTool
from gateway.models import Outcome
from gateway.outcomes import Result, Stop
from gateway.runtime.process import Runtime
from specs.compiler.naming import BuiltIn


async def _check(runtime: Runtime, call: CallRequest, entry: Entry) -> Result:
    try:
        return await runtime.pipeline.log.writes.commit(
            call.tenant.id, report, call.tenant, call.caller, call.arguments["id"]
        )
    except (DatabaseError, TimeoutError, MayBeCommitted):
        raise Stop(Outcome.FAILED, "Approvals cannot be read at present. Try again later.") from None


TOOLS = [
    BuiltInTool(
        BuiltIn.CHECK_APPROVAL,
        "Tells what became of a write that was held for a person's approval, with its result once it has run.",
        {"id": {"type": "string", "description": "The request's id."}},
        required=("id",),
        is_listed=lambda tenant: tenant.may_hold,
        answer=_check,
    )
]
