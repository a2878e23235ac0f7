"""Reads a reply's bytes as JSON, text or neither."""

import re
from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from specs.compiler.bodies import kind_of
from specs.wire.content import charset_of

_BINARY = re.compile(r"(image|audio|video|font)/(?!svg)|application/(pdf|zip|gzip|x-protobuf)")
_XML_CHARSET = re.compile(rb"""<\?xml[^>]{0,100}encoding=["']([\w-]{1,40})""")


class Exact(float):
    """A number whose digits a float would change. It is written back as it came."""

    text: str


Exact.__name__ = "float"  # JMESPath tells numbers by the name of their type


def _number(text: str) -> float:
    if repr(number := float(text)) == text:
        return number
    exact = Exact(text)
    exact.text = text
    return exact


load_json = msgspec.json.Decoder(float_hook=_number).decode
dump_json = msgspec.json.Encoder(enc_hook=lambda exact: msgspec.Raw(exact.text), decimal_format="number").encode


@dataclass(frozen=True)
class Content:
    kind: Literal["empty", "json", "text", "binary"]
    value: Any = None


def read_content(data: bytes, content_type: str) -> Content:
    """JSON is recognised whatever its label, and binary data too."""
    if not data.strip():
        return Content("empty")
    label, charset = content_type.lower(), charset_of(content_type)
    if _BINARY.match(label):
        return Content("binary")
    kind = kind_of(label)
    if not charset and (declared := _XML_CHARSET.match(data)):
        charset = charset_of(f"text/xml; charset={declared[1].decode()}")
    try:
        text = data.decode(charset or "utf-8", "strict" if kind == "binary" else "replace").removeprefix("\ufeff")
    except UnicodeError:
        return Content("binary")
    if "\x00" in text:
        return Content("binary")
    if kind == "json" or text.lstrip().startswith(("{", "[")):
        try:
            return Content("json", load_json(text))
        except (ValueError, RecursionError):
            return Content("text", text)
    return Content("text", text)
