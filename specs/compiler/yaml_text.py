"""Gets text that YAML 1.2 allows past libyaml, which reads YAML 1.1, by putting private characters in its place."""

import json
import re

_SHIFT = 0x100000  # into the last private-use plane
_REFUSED = re.compile("[\x7f-\x9f\u2028\u2029]")  # control characters and line breaks in YAML 1.1
_ESCAPED_PAIR = re.compile(r"\\(?:\\|(u[dD][89abAB][0-9a-fA-F]{2})\\(u[dD][c-fC-F][0-9a-fA-F]{2}))")
_BLANK_WITH_TAB = re.compile(r"^ *+\t[ \t]*+(?=\r?$)", re.M)
_TAB_OPENS_BLOCK = re.compile(r"( [|>][-+]?(?: *+\r?\n)++ ++)\t")
_TAB, _BACKSLASH = chr(_SHIFT + ord("\t")), chr(_SHIFT + ord("\\"))
_HIDDEN = re.compile("[\U00100009\U0010005c\U0010007f-\U0010009f\U00102028\U00102029]")
_HIDDEN_PAIR = re.compile(f"(?:{_BACKSLASH}u[0-9a-fA-F]{{4}}){{2}}")


def hide(text: str) -> str:
    if "\t" in text:
        text = _TAB_OPENS_BLOCK.sub(rf"\1{_TAB}", _BLANK_WITH_TAB.sub("", text))
    text = _ESCAPED_PAIR.sub(lambda pair: _BACKSLASH.join(["", *pair.groups()]) if pair[1] else pair[0], text)
    return _REFUSED.sub(lambda found: chr(_SHIFT + ord(found[0])), text)


def reveal(scalar: str, *, has_escapes: bool) -> str:
    if scalar.isascii():
        return scalar
    if has_escapes:
        scalar = _HIDDEN_PAIR.sub(lambda pair: json.loads('"' + pair[0].replace(_BACKSLASH, "\\") + '"'), scalar)
    return _HIDDEN.sub(lambda found: chr(ord(found[0]) - _SHIFT), scalar)
