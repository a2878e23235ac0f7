import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.calls.selecting import parse_selection
from specs.errors import ArgumentError
from specs.wire.replies import dump_json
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

    assert agent.call("shop_list_items", _select="list").blocks == [
        "null",
        "_select matched nothing. The reply is an object with: items, total.",
    ]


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
