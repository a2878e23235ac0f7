"""Lists that are merged entry by entry."""

from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.errors import ArgumentError
from gateway.calls.changes import identity_of, same
from gateway.calls.merge.entries import by_entry, by_key, entry_edits, merge_entries
from specs.compiler.operation import Merge

MERGE = Merge(entry_key=("from",))
ENTRIES = st.lists(st.fixed_dictionaries({"from": st.integers(0, 6), "value": st.integers(0, 3)}), max_size=6)


@given(ENTRIES, ENTRIES.map(lambda entries: list({entry["from"]: entry for entry in entries}.values())))
def test_any_merge_keeps_the_other_entries_and_can_be_undone(stored, given):
    record = by_key(stored, MERGE)

    merged = merge_entries(record, entry_edits(given, record, MERGE), MERGE)

    keys = {entry["from"] for entry in given}
    assert [each for each in merged.body if each["from"] not in keys] == [e for e in stored if e["from"] not in keys]
    assert all(entry in merged.body for entry in given)
    undo = [(change.path, change.before) for change in by_entry(merged.changes, MERGE)]
    assert merge_entries(by_key(merged.body, MERGE), undo, MERGE).body == stored


def test_two_entries_that_contradict_each_other_are_refused():
    with pytest.raises(ArgumentError, match="same from"):
        entry_edits([{"from": 1, "value": 1}, {"from": 1.0, "value": 2}], {}, MERGE)


ZONES = st.integers(-12 * 60, 14 * 60).map(lambda minutes: timezone(timedelta(minutes=minutes)))


@given(st.datetimes(datetime(1980, 1, 1), datetime(2100, 1, 1), timezones=ZONES), ZONES)
def test_a_time_is_the_same_in_any_zone(moment, zone):
    here, there = moment.isoformat(), moment.astimezone(zone).isoformat()

    assert same(here, there)
    assert identity_of({"from": here}) == identity_of({"from": there})
    assert not same(here, (moment + timedelta(seconds=1)).isoformat())


def test_values_that_differ_keep_their_own_identity():
    values = [0, 10, 100, 1.5, "1.50", "10 ", True, {"a": "1", "b": "2"}, {"a": "1,b='2'"}, ["a"], "2026-01-01T10:00"]

    assert len({identity_of(value) for value in values}) == len(values)
