"""Asks a store, through the reads that it offers, for the ids of reference codes and for a column's choices."""

import asyncio
from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from common.errors import ConfigError
from common.json import json_text
from gateway.approvals.sheets.problems import MOST_NAMED
from gateway.approvals.values import number_text
from gateway.jobs.batches import Batch, CallFailed
from gateway.jobs.runner import Work
from gateway.models import Outcome
from gateway.outcomes import Result
from gateway.snapshots.store import ApiOffer, Snapshot
from specs.compiler.expressions import search
from specs.compiler.sheets import Codes, Lookup, Sheet

LOGGED_AS = "spreadsheet_lookup"
_WAVE = 32  # calls, after which the unknown codes are counted
Found = dict[str, list[str]]  # the ids by code
_Reads = Sequence[tuple[str, Lookup]]


def choices_work(api: ApiOffer, sheet: Sheet) -> Work | None:
    """Returns work that answers with each column's names by value, or None if the store offers no read of any."""
    reads = {
        name: (tool, column.choices.value)
        for name, column in sheet.columns.items()
        if column.choices and (tool := _offered(api, column.choices.read))
    }

    async def work(batch: Batch) -> Result:
        choices = {}
        for name, (tool, expression) in reads.items():
            pairs = search(expression, (await batch.read(tool, {})).value) or []
            choices[name] = {str(value): str(label or value) for value, label in pairs if value is not None}
        return Result([json_text(choices)])

    return work if reads else None


def codes_work(store: Snapshot, api: ApiOffer, rule: Codes, codes: list[str]) -> Work:
    """Returns work that answers with the ids by code. It ends early once enough unknown codes can be named."""
    reads = [(tool, lookup) for lookup in rule.lookups if (tool := _offered(api, lookup.read))]
    if not reads:
        known = [read.name for lookup in rule.lookups if (read := api.catalog.read_at(lookup.read))]
        message = _("This store offers no tool that looks up reference codes. Use ids, or enable %(tool)s.")
        raise ConfigError(message % {"tool": ", ".join(known)})
    at_once, per_minute = reads[0][1].at_once or 1, store.bulk_allowance.per_minute
    if per_minute and len(codes) > (most := per_minute * max(settings.LIMITS.job_seconds // 60, 1) * at_once):
        message = _("This store's quota allows %(most)s reference codes at once. Use ids, or split the sheet.")
        raise ConfigError(message % {"most": number_text(most)})

    async def work(batch: Batch) -> Result:
        found: Found = {}
        for start in range(0, len(codes), _WAVE * at_once):
            found |= await _in_any_case(batch, reads, codes[start : start + _WAVE * at_once])
            if sum(len(ids) != 1 for ids in found.values()) >= MOST_NAMED:
                break
        return Result([json_text(found)])

    return work


def _offered(api: ApiOffer, route: str) -> str:
    tool = api.catalog.read_at(route)
    return tool.name if tool and tool.name in api.offered and tool.definition.risk == "read" else ""


async def _in_any_case(batch: Batch, reads: _Reads, codes: list[str]) -> Found:
    """Returns the ids of each code as it is written, or else in upper or lower case."""
    found = await _look_up(batch, reads, codes)
    others = {code: sorted({code.upper(), code.lower()} - {code}) for code in codes if not found[code]}
    again = await _look_up(batch, reads, sorted({each for spellings in others.values() for each in spellings}))
    return found | {code: sorted({id_ for each in others[code] for id_ in again[each]}) for code in others}


async def _look_up(batch: Batch, reads: _Reads, codes: list[str]) -> Found:
    """Returns each code's ids. A later read is asked only about the codes that the one before says nothing of."""
    found: Found = {}
    for tool, lookup in reads:
        left, size = [code for code in codes if code not in found], lookup.at_once or 1
        asking = (_ask(batch, tool, lookup, left[start : start + size]) for start in range(0, len(left), size))
        for part in await asyncio.gather(*asking):
            found |= part
    return {code: found.get(code, []) for code in codes}


async def _ask(batch: Batch, tool: str, lookup: Lookup, codes: list[str]) -> Found:
    try:
        answer = await batch.read(tool, {lookup.argument: codes if lookup.at_once else codes[0]})
    except CallFailed as failure:
        # A code that cannot be put in a request's path is unknown to that read too.
        if not lookup.at_once and (failure.status == 404 or failure.result.outcome == Outcome.INVALID):
            return {}
        raise
    value = search(lookup.value, answer.value)
    if not lookup.at_once:
        return {codes[0]: _ids(value)}
    # A code that looks like a personal field's name has its id masked, which leaves it to the next read.
    told = {code: value[code] for code in codes if isinstance(value, dict) and code in value}
    return {code: _ids(ids) for code, ids in told.items() if not ids or _ids(ids)}


def _ids(value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return sorted({str(each) for each in values if str(each).isdecimal()})
