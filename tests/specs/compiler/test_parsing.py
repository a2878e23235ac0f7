import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from common.limits import Limits
from specs.compiler.parsing import parse
from tests.specs.compiler.support import compiled
from tests.support.documents import shop

DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9).map(lambda n: round(n, 4)) | st.text(),
    lambda children: st.lists(children) | st.dictionaries(st.text().filter(lambda key: key != "<<"), children),
    max_leaves=12,
)


class Quoting(yaml.SafeDumper):
    """PyYAML leaves bare some text, such as 1e3, that is a number in YAML 1.2."""


Quoting.add_representer(str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, '"'))


def read(text):
    return parse(text.encode(), "a.yaml", Limits())


@given(DATA, st.booleans())
def test_yaml_and_json_read_back_what_was_written(value, flow):
    assert read(yaml.dump({"v": value}, Dumper=Quoting, default_flow_style=flow)) == {"v": value}
    assert read(json.dumps({"v": value})) == {"v": value}


@pytest.mark.parametrize(
    "text", ["NO", "on", "yes", "2030-02-01", "2030-02-01T08:30:00Z", "12:30", "01310", "1_000", "="]
)
def test_yaml_1_1_surprises_stay_text(text):
    assert read(f"{text}: {text}") == {text: text}


@pytest.mark.parametrize(
    ("written", "value"),
    [
        (r'"\uD83D\uDE00 \\uD83D\\uDE00"', r"😀 \uD83D\uDE00"),
        (r"'\uD83D\uDE00'", r"\uD83D\uDE00"),
        ('"it\x92s"', "it\x92s"),
        ("x\u2028y\x85z", "x\u2028y\x85z"),
        ("|-\n  \tx\n  y", "\tx\ny"),
        (">-\r\n  \t\r\n  y", "\ny"),
        ("1\n\t", 1),
    ],
    ids=ascii,
)
def test_text_that_only_yaml_1_2_allows_is_read(written, value):
    assert read(f"a: {written}\nb: 2") == {"a": value, "b": 2}


def test_keys_are_text_and_merge_keys_work():
    assert read("a: &a {200: x, null: y}\nb: {200: z, <<: *a}")["b"] == {"200": "z", "null": "y"}


def test_a_version_in_a_schema_for_text_keeps_its_spelling():
    assert read("{enum: [1.10, 2.0], default: 1.10, type: string}") == {
        "enum": ["1.10", "2.0"],
        "default": "1.10",
        "type": "string",
    }
    assert read("{enum: [1.10], type: number}")["enum"] == [1.1]


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("api.json", lambda d: json.dumps(d, indent="\t", ensure_ascii=False)),
        ("api.yaml", lambda d: yaml.safe_dump(d, allow_unicode=True, sort_keys=False)),
    ],
)
def test_a_file_saved_on_windows_reads_the_same(name, write):
    source = shop()
    source["paths"]["/items"]["get"]["description"] = "Lista de promoções.\n\nSó ativas."
    saved = compiled("\ufeff" + write(source).replace("\n", "\r\n"), name)
    assert saved == compiled(source, name)
    assert saved.drafts[0].operation.description.endswith("Lista de promoções. Só ativas.")
