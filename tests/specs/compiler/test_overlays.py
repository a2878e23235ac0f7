import pytest

from common.errors import SpecError
from tests.specs.compiler.support import compiled, only
from tests.support.documents import document, overlay, parameter, traits

SOURCE = document({"/x": {"post": {"summary": "Find", "parameters": [parameter(name) for name in "abc"]}}})
PARAMETERS = "$.paths['/x'].post.parameters"


def changed(*actions):
    return compiled(SOURCE, overlay=overlay(*actions))


def test_actions_remove_append_and_merge_in_order():
    tool = only(
        changed(
            {"target": f"{PARAMETERS}[?@.name != 'b']", "remove": True},
            {"target": PARAMETERS, "update": parameter("d")},
            {"target": f"{PARAMETERS}[?(@.name == 'd')]", "update": {"required": True}},
            {"target": "$.paths.*.post.summary", "update": "Look"},
        )
    )
    assert (list(tool.schema["properties"]), tool.schema["required"], tool.title) == (["b", "d"], ["d"], "Look")


def test_a_moved_operation_keeps_its_source_route():
    tool = only(
        changed(
            {"target": "$.paths", "update": {"/y": {}}},
            {"target": "$.paths['/y']", "copy": "$.paths['/x']"},
            {"target": "$.paths['/x']", "remove": True},
        )
    )
    assert (tool.path, tool.route.path) == ("/y", "/x")


def test_an_overlay_may_lower_a_risk_and_a_source_may_not():
    assert only(changed(traits("/x", "post", risk="read"))).risk == "read"
    assert only(compiled(document({"/x": {"post": {"x-portaria": {"risk": "read"}}}}))).risk == "destructive"


def test_an_action_that_matches_nothing_is_a_note():
    assert (
        str(changed({"target": "$.gone", "remove": True}).report[-1])
        == "note: overlay.yaml: actions.0: $.gone matches nothing"
    )


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        ([{"target": "$[", "remove": True}], "actions.0.target: not a JSONPath"),
        ([{"target": "$.info", "updat": {}}], "unknown key updat"),
        ([{"target": "$.info", "update": 1}], "only be updated with an object"),
        ([traits("/x", "post", risk="low")], "POST /x: x-portaria: risk"),
        ([{"target": "$.servers", "copy": "$.servers"}] * 60, "PORTARIA_MAX_SOURCE_BYTES"),
    ],
)
def test_a_wrong_overlay_names_its_fault(actions, cause):
    with pytest.raises(SpecError, match=cause):
        changed(*actions)
