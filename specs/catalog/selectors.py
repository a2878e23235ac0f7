"""Parses the selectors that name tools: `shop_get_item`, `shop:GET /items/*`, `shop:*` or `*`."""

import re
from dataclasses import dataclass
from functools import lru_cache

from django.utils.translation import gettext as _

from common.errors import ConfigError
from specs.compiler.routes import RoutePattern, route_pattern


@dataclass(frozen=True)
class Selector:
    api: str  # empty for every API
    name: str = ""
    route: RoutePattern | None = None


@lru_cache(maxsize=16384)
def parse_selector(text: str) -> Selector:
    if text == "*":
        return Selector("", route=route_pattern("*"))
    if name := re.fullmatch(r"([a-z][a-z0-9]*)_[a-z0-9_]+", text):
        return Selector(name[1], name=text)
    api, _colon, route = text.partition(":")
    try:
        if api.strip():
            return Selector(api.strip(), route=route_pattern(route))
    except ValueError:
        pass
    raise ConfigError(
        _("“%(selector)s” is not a selector. Use a tool's name, API:METHOD PATH, API:* or *.") % {"selector": text}
    )
