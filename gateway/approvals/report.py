"""The changes report: the writes that were sent, from the call log, in words and with personal data masked."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import F, Q, QuerySet
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django_scopes import scopes_disabled

from common.encryption import WrongKey
from common.json import json_text
from gateway.approvals.status import summary_of
from gateway.approvals.wording import WordedWrite, word_write
from gateway.calls.writes.lines import Line, lines_of
from gateway.calls.writes.stored import Shown
from gateway.models import Approval, Call, Change
from gateway.models.calls import SENT_WRITE
from specs.catalog.tools import definitions
from tenants.models import Tenant
from tenants.tools.rule_wording import rule_sentence


@dataclass(frozen=True)
class ReportedChange:
    call: Call
    store: Tenant
    write: WordedWrite
    lines: list[Line]  # the values behind the lines of `write`
    allowed_by: str
    approval: Approval | None
    gap: str  # why it has no lines, if they are lost

    @property
    def clock(self) -> datetime:
        """Returns when it was sent, on the store's clock. It has no zone, so that no page converts it to another."""
        return self.call.at.astimezone(self.store.zone).replace(tzinfo=None)

    @property
    def note(self) -> str:
        notes = [_("It undoes an earlier change.")] if self.call.undoes else []
        if self.call.settled_by:
            notes.append(_("Its outcome was unknown until %(person)s settled it.") % {"person": self.call.settled_by})
        return " ".join(notes)


def sent_writes() -> QuerySet[Call]:
    return Call.objects.filter(SENT_WRITE).defer("encrypted_arguments")


def in_period(
    calls: QuerySet[Call], stores: Sequence[Tenant], since: date | None, until: date | None
) -> QuerySet[Call]:
    """Returns the calls of these stores between two days, both included, each in its own store's time zone."""
    by_zone = defaultdict(list)
    for store in stores:
        by_zone[store.zone].append(store.pk)
    if not by_zone:
        return calls.none()
    # With a list of stores as its only condition, the database would sort all of their rows for each page.
    calls = calls.filter(tenant=stores[0]) if len(stores) == 1 else calls.alias(store=F("tenant") + 0)
    within = Q()
    for zone, ids in by_zone.items():
        bounds = {"at__gte": since and _at(since, time.min, zone), "at__lte": until and _at(until, time.max, zone)}
        own = Q(store__in=ids) if len(stores) > 1 else Q()
        within |= own & Q(**{lookup: moment for lookup, moment in bounds.items() if moment})
    if since:
        calls = calls.filter(at__gte=min(_at(since, time.min, zone) for zone in by_zone))
    if until:
        calls = calls.filter(at__lte=max(_at(until, time.max, zone) for zone in by_zone))
    return calls.filter(within)


def _at(day: date, moment: time, zone: ZoneInfo) -> datetime:
    # Where clocks go back at midnight, a day's last hour comes twice.
    return datetime.combine(day, moment.replace(fold=moment == time.max), zone)


class Reporter:
    """Words the calls of some stores, in the language that is active when it is asked."""

    def __init__(self, stores: Iterable[Tenant]) -> None:
        self._stores, self._definitions = {store.pk: store for store in stores}, definitions()
        self._rules: dict[tuple[str, str], str] = {}

    @scopes_disabled()  # a row is found by its call's id, and with no condition on the store its index is used
    def changes(self, calls: Sequence[Call]) -> list[ReportedChange]:
        rows = Change.objects.filter(call_uid__in=[call.uid for call in calls]).order_by()
        keys: dict[Any, int] = dict(rows.values_list("call_uid", "approval"))
        sets = Approval.objects.only("uid", "title").in_bulk(set(keys.values()))
        return [self._change(call, sets.get(keys.get(call.uid))) for call in calls]

    def _change(self, call: Call, approval: Approval | None) -> ReportedChange:
        store, definition = self._stores[call.tenant_id], self._definitions.get(call.tool)
        try:
            shown = summary_of(call)
            gap = "" if shown else _("Its details were not recorded.")
        except WrongKey:
            shown, gap = None, _("Its details cannot be decrypted with this server's encryption key.")
        shown = shown or Shown()
        write = word_write(call.tool, definition, shown, store)
        return ReportedChange(
            call, store, write, lines_of(definition, shown), self._allowed(call, store), approval, gap
        )

    def _allowed(self, call: Call, store: Tenant) -> str:
        if call.allowed_by:
            return call.allowed_by
        if call.rule:
            if (key := (json_text(call.rule), store.currency)) not in self._rules:
                self._rules[key] = _("The rule “%(rule)s”") % {"rule": rule_sentence(call.rule, store.currency)}
            return self._rules[key]
        if not call.encrypted_summary:
            return _("Not recorded")
        setting = Tenant._meta.get_field("writes").verbose_name
        return _("The store's “%(setting)s” setting") % {"setting": capfirst(setting)}
