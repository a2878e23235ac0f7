import copy
from datetime import timedelta

from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from gateway.approvals.deciding import resume
from gateway.approvals.undoing import why_not_undoable
from gateway.call_log.retention import prune
from gateway.calls.changes import ABSENT, value_at
from gateway.calls.merge.fields import edits_of, merge_fields, restoring_edits, to_undo
from gateway.models import Approval, Call, Outcome
from specs.compiler.operation import Merge
from tests.gateway.writes.shop import ITEM, PRICE, TIERS, ended, undo
from tests.support.upstream import Answer


def test_undo_restores_what_the_call_changed_and_nothing_else(write, shop, boss):
    call = write("shop_update_item", id=1, password="new", active=True, size={"height": 1}, _clear=["description"])
    shop.item.update(name="Edited by hand", active=False)

    assert undo(boss, call) == [Outcome.OK]

    assert shop.item == ITEM | {"name": "Edited by hand", "active": False}
    assert "One litre" not in call.encrypted_changes
    assert (undo(boss, call), len(shop.writes)) == ([], 2)


def test_a_chain_is_undone_newest_first(write, shop, boss):
    calls = [write("shop_update_item", id=1, name=name) for name in ("Pot", "Pan", "Urn")]
    calls.append(write("shop_update_tier", id=1, body=[{"from": 5, "value": 1}]))
    assert undo(boss, calls[0]) == [Outcome.CHANGED]

    assert undo(boss, *calls) == [Outcome.OK] * 4

    assert (shop.item, shop.records["/tiers/1"]) == (ITEM, TIERS)


def test_undo_gives_back_all_three_values_of_a_price(write, shop, boss):
    for shop.echoes in (False, True):
        for change in ({"base": 110}, {"markup": 50}, {"cost": 60, "markup": 233.33}, {"base": 90, "markup": 10}):
            assert undo(boss, write("shop_update_price", id=1, **change)) == [Outcome.OK]
            assert shop.price == PRICE, change


def test_undo_refuses_where_a_field_or_one_that_depends_on_it_has_changed(write, shop, boss):
    calls = write("shop_update_item", id=1, name="Pot"), write("shop_update_price", id=1, markup=50)
    shop.item["name"] = "Edited by hand"
    shop.price.update(cost=40, base=60)

    assert undo(boss, *calls) == [Outcome.CHANGED] * 2
    assert len(shop.writes) == 2
    assert why_not_undoable(calls[0]) == ""


def test_undo_expects_the_value_as_the_upstream_stored_it(write, shop, boss):
    def trim():
        shop.item["name"] = "Pot"
        return Answer(shop.item)

    shop.before_write = trim
    call = write("shop_update_item", id=1, name=" Pot ")
    shop.before_write = lambda: None

    assert (undo(boss, call), shop.item) == ([Outcome.OK], ITEM)


def test_undo_says_so_where_the_upstream_keeps_an_added_entry(write, shop, boss):
    call = write("shop_update_tier", id=1, body=[{"from": 5, "value": 1}])
    shop.before_write = Answer

    assert (undo(boss, call), call.undone_at) == ([Outcome.UPSTREAM_ERROR], None)


def test_undo_needs_no_approval_but_a_frozen_store_pauses_it(write, world, shop, boss):
    call = write("shop_update_price", id=1, base=110)

    world.change_store(writes="deny")
    undo(boss, call)
    paused = Approval.objects.get(status="paused", paused_for="frozen")
    world.change_store(writes="approve")
    resume(paused, actor=boss)

    assert (ended(paused), shop.price) == ("done", PRICE)


def test_creations_unpaired_writes_and_old_calls_cannot_be_undone(write, shop, boss, settings):
    calls = [write("shop_update_price", id=2, cost=1, base=2), write("shop_create_refund", amount=5)]
    calls += [write("shop_update_item", id=1, name=name) for name in ("Kettle", "Pot")]
    Call.objects.filter(pk=calls[-1].pk).update(at=timezone.now() - timedelta(days=settings.UNDO_DAYS, seconds=1))

    assert undo(boss, *calls) == []

    assert len(shop.writes) == 4
    prune()
    assert not Call.objects.exclude(encrypted_changes="")


NAMES = st.sampled_from("abcd")
VALUES = st.recursive(
    st.none() | st.integers(2, 5) | st.sampled_from([True, False, "", "x", 1.5, [], [1, None]]),
    lambda inner: st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=6,
)
RECORDS = st.dictionaries(NAMES, VALUES)


def laid_over(stored, fields):
    """What a merge should give, said another way."""
    record = dict(stored)
    for name, value in fields.items():
        if isinstance(value, dict) and isinstance(stored.get(name), dict):
            record[name] = laid_over(stored[name], value)
        elif value is not None:
            record[name] = value
    return record


@given(RECORDS, st.lists(st.tuples(RECORDS, st.sets(NAMES)), min_size=1, max_size=4))
def test_any_merges_undone_in_reverse_give_the_first_record_back(first, updates):
    record, history, merge = copy.deepcopy(first), [], Merge()
    for fields, cleared in updates:
        cleared = sorted(cleared - fields.keys())
        merged = merge_fields(record, [*edits_of(fields, record), *(((name,), ABSENT) for name in cleared)], merge)
        assert merged.body == {name: each for name, each in laid_over(record, fields).items() if name not in cleared}
        record = merged.body
        history.append(to_undo(merged.changes, merge))
    for changes in reversed(history):
        assert all(value_at(record, change.path) == change.after for change in changes)
        record = merge_fields(record, restoring_edits(changes, merge), merge).body
    assert record == first
