"""Runs any call: one request at once, or the many that every page, a script or a recipe takes."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from functools import partial

from django.conf import settings

from common.encryption import encrypt
from common.json import dump_json
from gateway.call_log.writer import Entry
from gateway.calls.pipeline import CallRequest, Pipeline, rendered
from gateway.calls.plans import Plan, RequestPlan
from gateway.calls.results.answers import Answer
from gateway.calls.results.rendering import render
from gateway.jobs.batches import Batch, Gates
from gateway.jobs.every_page import EveryPage
from gateway.jobs.reach import Reach, StoreReach
from gateway.jobs.scripting import ScriptRun
from gateway.jobs.tracking import Jobs
from gateway.models import Outcome
from gateway.outcomes import Result, Stop
from gateway.scripts.workers import Workers
from gateway.snapshots.directory import Directory
from specs.compiler.recipes import Recipe

Work = Callable[[Batch], Awaitable[Result]]


class Runner:
    def __init__(self, pipeline: Pipeline, directory: Directory) -> None:
        self.pipeline, self.jobs, self.workers = pipeline, Jobs(), Workers(settings.LIMITS)
        self._directory, self._gates = directory, Gates()

    async def close(self) -> None:
        await self.jobs.close()
        await self.workers.close()

    def reach_of(self, call: CallRequest) -> Reach:
        return StoreReach(self._directory, call.tenant, call.caller)

    async def tool(self, call: CallRequest, entry: Entry) -> Result:
        """Runs a call to one of an API's tools, and returns the text that its caller reads."""
        plan = self.pipeline.plan(call, entry)
        if isinstance(plan, RequestPlan) and not plan.every_page:
            return await self.pipeline.request(call, plan, entry)

        async def work(batch: Batch) -> Result:
            return await rendered(await self._composite(batch, plan, batch.reach.name), plan)

        return await self.as_job(call, entry, work)

    async def script(self, call: CallRequest, entry: Entry) -> Result:
        """Runs the script in a call's `code`."""
        if not call.tenant.scripts:
            raise Stop(Outcome.NOT_OFFERED, "This store runs no scripts.")
        entry.encrypted_arguments = encrypt(dump_json(call.arguments))

        async def work(batch: Batch) -> Result:
            answer = await ScriptRun(batch, self.workers).answer(call.arguments["code"], {}, batch.reach.name)
            return await asyncio.to_thread(render, answer, call.tenant.result_characters, is_read=False)

        return await self.as_job(call, entry, work)

    async def as_job(self, call: CallRequest, entry: Entry, work: Work) -> Result:
        """Returns the result of work made of many calls or, if that takes long, the id by which to ask for it."""
        pipeline = self.pipeline
        batch = Batch(pipeline, self._gates, self._composite, settings.LIMITS, self.reach_of(call), entry.uid)

        async def run() -> Result:
            return await work(batch)

        entry.connection_id = None  # its inner calls say whether the credentials work
        pipeline.log.begin(entry)
        task = asyncio.create_task(pipeline.result_of(call, entry, batch.run(run())))
        await asyncio.wait([task], timeout=settings.JOB_AFTER_SECONDS)
        if task.done():
            return task.result()
        entry.is_job = True
        task.add_done_callback(lambda done: pipeline.record(entry, done.result()))
        return await self.jobs.adopt(batch, task)

    async def _composite(self, batch: Batch, plan: Plan, owner: Hashable | None = None) -> Answer:
        """Returns the answer of a recipe, or of a read with `_all`."""
        if isinstance(recipe := plan.definition, Recipe):
            run = ScriptRun(batch, self.workers, recipe, plan.tenant)
            return await run.answer(recipe.code, recipe.defaults | plan.arguments, owner)
        read = partial(batch.read, plan.offer.tool.name, store=plan.tenant.slug)
        return await EveryPage(plan.offer.tool.operation, read, batch.limits).answer(plan.arguments)
