"""Puts a store's rules into plain sentences, in the active language."""

from collections.abc import Mapping
from typing import Any

from django.utils.formats import number_format
from django.utils.text import get_text_list
from django.utils.translation import get_language, ngettext
from django.utils.translation import gettext as _

from common.money import money_text
from specs.catalog.selectors import parse_selector
from specs.catalog.tools import Catalog, catalogs
from specs.compiler.wording import in_language
from tenants.tools.rules import RECORDS_PER_DAY


def rule_sentence(rule: Mapping[str, Any], currency: str) -> str:
    """Returns a stored rule as a sentence, such as "Let refunds through up to R$50.00 each, ...". It makes a query."""
    known = catalogs()
    words = {"tools": _listed(list(dict.fromkeys(_tools_text(text, known) for text in rule["tools"])))}
    if rule["then"] == "deny":
        return _("Refuse %(tools)s") % words
    if rule["then"] == "approve":
        return _("Always ask a person about %(tools)s") % words
    count = rule.get("records_per_day", RECORDS_PER_DAY)
    records = ngettext("for at most %(count)s record a day", "for at most %(count)s records a day", count)
    words["records"] = records % {"count": number_format(count, force_grouping=True)}
    if bounds := _bounds(rule, currency):
        return _("Let %(tools)s through up to %(bounds)s, %(records)s") % (words | {"bounds": _listed(bounds)})
    return _("Let %(tools)s through, %(records)s") % words


def _bounds(rule: Mapping[str, Any], currency: str) -> list[str]:
    bounds = [
        message % {"amount": money_text(rule[name], currency)}
        for name, message in (("up_to", _("%(amount)s each")), ("per_day", _("%(amount)s a day")))
        if rule.get(name)
    ]
    if percent := rule.get("change_up_to"):
        bounds.append(_("a change of %(percent)s a day") % {"percent": f"{number_format(f'{percent:g}')}%"})
    return bounds


def _tools_text(text: str, known: Mapping[str, Catalog]) -> str:
    """Returns what a selector names: in its pack's words, by its tool's title, or else as it is written."""
    selector = parse_selector(text)
    catalog = known.get(selector.api)
    if catalog and (tool := catalog.tools.get(selector.name)):
        return in_language(tool.definition.wording.many, get_language()) or f"“{tool.definition.title}”"
    if text == "*":
        return _("all writes")
    return _("all writes to %(api)s") % {"api": catalog.title} if catalog and text == f"{catalog.slug}:*" else text


def _listed(texts: list[str]) -> str:
    return str(get_text_list(list[Any](texts), _("and")))
