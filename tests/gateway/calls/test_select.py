import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.errors import ArgumentError
from common.json import dump_json
from gateway.calls.results.selecting import parse_selection
from gateway.calls.results.unmatched import Findings
from gateway.masking import MASK
from tests.support import documents
from tests.support.upstream import Answer
from tests.support.world import secret_of

ROWS = [{"id": n, "name": f"item {n}", "note": "x" * 200} for n in range(1000)]


def test_select_narrows_a_reply_and_keeps_its_digits(agent, upstream):
    upstream.answer(Answer(b'{"items":[{"id":9007199254740993,"price":1.10,"x":1},{"id":2,"price":2.50}]}'))

    assert agent.call("shop_list_items", _select="items[?price < `2`].[id, price]").text == "[[9007199254740993,1.10]]"
    assert agent.call("shop_list_items", _select="sum(items[].price)").json == 3.6
    assert upstream.received[0].raw_query == ""


def test_a_cut_keeps_totals_and_says_how_to_get_the_rest(agent, upstream):
    upstream.answer(Answer({"items": ROWS, "paging": {"total": 1000}}, headers={"Link": "</items?page=2>; rel=next"}))

    result = agent.call("shop_list_items")
    shown = len(result.json["items"])

    assert result.json == {"items": ROWS[:shown], "paging": {"total": 1000}}
    assert f"{shown} of 1,000 items of items" in result.blocks[1] and "page=2" in result.blocks[1]
    assert f"`items[{shown}:]`" in result.blocks[1]
    assert agent.call("shop_list_items", _select=f"items[{shown}:]").json[0] == ROWS[shown]


def test_a_select_that_matches_nothing_shows_the_shape(agent, upstream):
    upstream.answer(Answer({"items": [], "total": 0}))

    assert agent.call("shop_list_items", _select="items[0]").blocks == [
        "null",
        "_select matched nothing. The reply is an object with: items, total.",
    ]


ORDERS = {"list": [{"totalValue": 5, "status": "paid", "tax": None, "pin": "12"}, {"totalValue": 7, "gift": True}]}


def notes_on(expression, value=ORDERS):
    findings = Findings()
    with suppress(ArgumentError):
        parse_selection(expression).apply(value, findings)
    return " ".join(findings.notes())


@pytest.mark.parametrize(
    ("expression", "note"),
    [
        ("sum(list[].value)", "`value` matched nothing. The nearest names are `totalValue`."),
        ("list[].value | max(@)", "`value` matched nothing"),
        ("avg(list[].totalvalue)", "`totalValue`"),
        ("length(list[?staus == 'paid'])", "`staus` matched nothing. The nearest names are `status`"),
        ("sum(list[].zzz)", "The fields there are: totalValue, status, tax, pin, gift."),
        ("list[].{a: totalValu, b: stats}", "Nor did `stats` (nearest: `status`)."),
        ("max_by(list, &value)", "`value` matched nothing"),
        ("sum(list.totalValue)", "write `[].totalValue`"),
        ('list[?status == "paid"]', "write 'paid' in single quotes"),
        ("sum(list[].totalValue.amount)", "a value with no fields"),
        ("sum(list[].tax)", "every `tax` is null"),
    ],
)
def test_a_field_that_gives_nothing_is_named(expression, note):
    assert note in notes_on(expression)


@pytest.mark.parametrize("expression", ["sum(list[].totalValue)", "length(list[?gift])", "list[].tax", "list[9:].x"])
def test_a_field_that_some_item_has_needs_no_note(expression):
    assert notes_on(expression) == ""


def test_a_figure_over_a_missing_field_says_so(agent, upstream):
    upstream.answer(Answer(ORDERS))

    assert "`value` matched nothing" in agent.call("shop_list_items", _select="sum(list[].value)").blocks[1]
    refused = agent.call("shop_list_items", _select="length(lists)")
    assert refused.is_error and "The nearest names are `list`" in refused.text


@pytest.mark.parametrize(
    ("expression", "warns"),
    [
        ("sum(rows[].to_number(pin))", True),
        ("sum(rows[].pin)", True),
        ("rows[].pin | max(@)", True),
        ("length(rows[?pin == '12'])", True),
        ("length(rows[0].cards)", True),
        ("sum(rows[].cards.limit)", True),
        ("rows[?id == `1`].pin", False),
        ("length(rows[?pin != `null`])", False),
        ("{count: length(rows), pins: map(&pin, rows)}", False),
    ],
)
def test_computing_with_masked_values_says_so(expression, warns):
    notes = notes_on(expression, {"rows": [{"id": 1, "pin": MASK, "cards": MASK}]})

    assert ("masked values of" in notes) == warns


def test_the_rest_of_a_selected_list_is_reached_as_the_note_says(agent, upstream):
    upstream.answer(Answer({"items": ROWS}))

    first = agent.call("shop_list_items", _select="items[500:]")
    rest = re.search("add `(.*)` to it", first.blocks[1])[1]

    assert agent.call("shop_list_items", _select=f"items[500:] {rest}").json[0] == ROWS[500 + len(first.json)]


def test_an_error_is_not_narrowed(agent, upstream):
    upstream.answer(Answer({"message": "no such page"}, 400))

    assert "no such page" in agent.call("shop_list_items", _select="items").text


def test_select_sees_only_masked_values(world, upstream):
    world.add_api(overlay=documents.overlay(documents.traits("/items", "get", secret_fields=["pin"])))
    world.add_store()
    upstream.answer(Answer({"pin": "4242", "echo": secret_of("acme")}))
    agent = world.agent()

    result = agent.call("shop_list_items", _select="[starts_with(pin, '4'), reverse(echo), {other: pin}]")

    assert result.json == [False, "]DEKSAM[", {"other": "[MASKED]"}]


@pytest.mark.parametrize(
    ("expression", "advice"),
    [
        ("items[", "Use JMESPath"),
        ("x" * 2000, "at most 1,000"),
        (7, "give text"),
        ("median(items)", "no function median"),
        ("join(to_string(@), names)", "separator"),
        ("map(&a)", "takes 2"),
        (" | ".join(["[@, @]"] * 20), "repeats"),
        (" | ".join(["{a: a, b: a} | {a: [a, b]}"] * 10), "repeats"),
        ("to_string([" * 8 + "@" + "])" * 8, "repeats"),
        (" | ".join(["merge({a: @}, {b: @})"] * 20), "repeats"),
    ],
)
def test_a_bad_select_is_refused_before_anything_is_sent(agent, upstream, expression, advice):
    result = agent.call("shop_list_items", _select=expression)

    assert result.is_error and advice in result.text
    assert upstream.received == []


def test_picking_many_different_fields_is_not_repetition():
    picked = ", ".join(f"f{n}: client.f{n}" for n in range(40))

    assert parse_selection(f"list[].{{{picked}}}").apply({"list": [{"client": {"f39": 1}}]})[0]["f39"] == 1


def test_a_long_literal_for_each_item_runs_out_of_steps():
    with pytest.raises(ArgumentError, match="steps"):
        parse_selection("[*].['" + "x" * 900 + "']").apply([1] * 100_000)


def test_a_wrong_type_names_the_function_and_not_the_data():
    with pytest.raises(ArgumentError, match=r"^_select: sum\(\) takes array-number$"):
        parse_selection("sum(@)").apply(["private"])


expressions = st.recursive(
    st.sampled_from(["@", "a", "b", "a.a", "[0]", "[-1]", "*", "[]", "[:2]", "values(@)"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                "[{}, {}]",
                "{{a: {}, b: {}}}",
                "{} | {}",
                "to_string({})",
                "map(&{}, to_array({}))",
                "merge({{a: {}}}, {{b: {}}})",
                "({} || {})",
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=25,
)


@given(expressions)
def test_an_accepted_expression_cannot_multiply_its_input(expression):
    value = {"a": {"a": ["x" * 20_000], "b": 1}, "b": [2]}
    try:
        result = parse_selection(expression).apply(value)
    except ArgumentError:
        return
    assert len(dump_json(result)) < 7 * len(dump_json(value))
