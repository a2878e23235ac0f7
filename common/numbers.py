"""Reads a number as staff type it: 1,234.50 in English, and 1.234,50 in Portuguese."""

import re
from decimal import Decimal

from django.utils.formats import get_format
from django.utils.translation import gettext as _

from common.errors import ConfigError
from common.pasting import clean_pasted

_LONGEST = 100  # characters
# By decimal mark. The other mark, or a space, parts the thousands.
_SPELLINGS = {
    mark: re.compile(
        rf"(?P<sign>[-+]?)(?P<whole>[0-9]*|[1-9][0-9]{{0,2}}(?:(?:[{other}][0-9]{{3}})+|(?: [0-9]{{3}})+))"
        rf"(?:[{mark}](?P<fraction>[0-9]+))?"
    )
    for mark, other in (".,", ",.")
}


def read_whole_number(text: str) -> int:
    """Returns the whole number that a text spells. `200.000` is one only where the page would print it so."""
    number = _read(text, usual_mark=get_format("THOUSAND_SEPARATOR"))
    if number != int(number):
        raise ConfigError(_("“%(text)s” is not a whole number.") % {"text": clean_pasted(text)})
    return int(number)


def read_decimal(text: str) -> Decimal:
    """Returns the number that a text spells, with every digit. In `1,234` the mark must be the page's decimal one."""
    return _read(text, usual_mark=get_format("DECIMAL_SEPARATOR"))


def readings_of(text: str) -> dict[str, Decimal]:
    """Returns what a text means under each decimal mark that it can have: none if it is no number, two for `1.299`."""
    return {
        mark: Decimal(f"{found['sign']}0{re.sub('[., ]', '', found['whole'])}.{found['fraction'] or ''}")
        for mark, spelling in _SPELLINGS.items()
        if len(text) <= _LONGEST and (found := spelling.fullmatch(text)) and (found["whole"] or found["fraction"])
    }


def read_unambiguous(text: str) -> Decimal:
    """Returns the number that a text spells. `1.299` is refused in every language, as people mean it both ways."""
    return _read(text, usual_mark=None)


def _read(text: str, usual_mark: str | None) -> Decimal:
    """Reads a number in either language's spelling. An ambiguous one is taken only if it has `usual_mark`."""
    text = clean_pasted(text)
    readings = readings_of(text)
    if not readings:
        raise ConfigError(_("“%(text)s” is not a number. Type it in digits, with no unit.") % {"text": text[:_LONGEST]})
    if len(set(readings.values())) == 1:
        return readings.popitem()[1]
    decimal_mark = get_format("DECIMAL_SEPARATOR")
    if usual_mark and usual_mark in text:
        return readings[decimal_mark]
    small, large = (f"{each.normalize():f}".replace(".", decimal_mark) for each in sorted(readings.values(), key=abs))
    if usual_mark is None and small[-4:-3] == decimal_mark:  # with three places it would be refused again
        small += "0"
    message = _("“%(text)s” could mean %(large)s or %(small)s. Type the one that you mean, as it is written here.")
    raise ConfigError(message % {"text": text, "large": large, "small": small})
