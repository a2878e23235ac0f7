"""`run_script` and `check_job`."""

from django.conf import settings

from gateway.call_log.writer import Entry
from gateway.calls.pipeline import CallRequest
from gateway.endpoint.builtins.base import BuiltInTool
from gateway.outcomes import Result
from gateway.runtime.process import Runtime
from specs.compiler.naming import BuiltIn


async def _run(runtime: Runtime, call: CallRequest, entry: Entry) -> Result:
    return await runtime.runner.script(call, entry)


async def _check(runtime: Runtime, call: CallRequest, entry: Entry) -> Result:
    runner = runtime.runner
    return await runner.jobs.check(runner.reach_of(call), call.arguments["id"], settings.JOB_AFTER_SECONDS / 2)


TOOLS = [
    BuiltInTool(
        BuiltIn.RUN_SCRIPT,
        "Runs Python over read tools and returns its last expression. Use it to join, filter or total many records. "
        "`await call(name, arguments)` gives a whole reply, or raises (LookupError for 404); `'_all': True` gets every "
        "page; asyncio.gather runs calls at once. Get field names from describe_tool. The clock is the store's. "
        "No writes, files, yield, del, zoneinfo or third-party modules; fromisoformat takes at most 6 decimals.",
        {"code": {"type": "string", "description": "Python, with top-level await."}},
        required=("code",),
        is_listed=lambda tenant: tenant.scripts and tenant.has_reads,
        answer=_run,
        open_world=True,
    ),
    BuiltInTool(
        BuiltIn.CHECK_JOB,
        'Waits for a call that answered {"job": id}, and gives its result or its progress.',
        {"id": {"type": "string", "description": "The job's id."}},
        required=("id",),
        is_listed=lambda tenant: tenant.has_reads,
        answer=_check,
    ),
]
