"""An API's serving tools, in memory. One catalog is shared by every tenant that uses the API."""

import glob
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import translate
from functools import cached_property
from typing import Any
from urllib.parse import unquote
from uuid import UUID

import msgspec
from django.conf import settings

from specs.compiler.operation import Operation, Risk, Route, Scheme
from specs.compiler.packs import Pack
from specs.compiler.routes import PLACEHOLDER, route_pattern, shape
from specs.models import Api, Tool
from specs.selectors import parse_selector
from specs.wire.arguments import ArgumentChecker


@dataclass(eq=False)
class ServedTool:
    id: int
    api: str
    name: str
    operation: Operation  # with staff's overrides
    routes: list[Route]
    declared_risk: Risk  # as the source, its pack and its overlay have it, whatever staff override

    @cached_property
    def checker(self) -> ArgumentChecker:
        return ArgumentChecker(self.operation, settings.LIMITS)

    @cached_property
    def template(self) -> str:
        """The path that it is sent to, with `{}` for each value."""
        return shape(self.operation.path).partition("?")[0].lower()

    def answers_at(self, segments: tuple[str, ...]) -> bool:
        return len(segments) == len(self._patterns) and all(
            pattern.match(segment) for pattern, segment in zip(self._patterns, segments, strict=True)
        )

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        globs = (glob.escape(unquote(segment)).replace("{}", "?*") for segment in _segments(self.template))
        return [re.compile(translate(each), re.I) for each in globs]


@dataclass(eq=False)
class Catalog:
    id: int
    slug: str
    title: str
    stamp: UUID
    pack: Pack
    hosts: tuple[str, ...]
    tools: dict[str, ServedTool]
    _selections: dict[tuple[str, bool], frozenset[str]] = field(default_factory=dict)
    _specialised: dict[str, list[ServedTool]] = field(default_factory=dict)

    def select(self, selectors: Iterable[str], *, granting: bool) -> set[str]:
        """The names that the selectors match. Only a selector that names a restricted tool can grant it."""
        names: set[str] = set()
        for text in selectors:
            if (text, granting) not in self._selections:
                self._selections[text, granting] = self._select(text, granting)
            names |= self._selections[text, granting]
        return names

    def starter_set(self, name: str) -> frozenset[str]:
        return self._starter_sets.get(name, frozenset())

    def specialisations(self, tool: ServedTool, path: str) -> list[ServedTool]:
        """Other tools whose route a call's path spells out: `/orders/{id}` given `feed` is `/orders/feed`."""
        if tool.name not in self._specialised:
            self._specialised[tool.name] = [other for other in self.tools.values() if _may_spell(tool, other)]
        if not (others := self._specialised[tool.name]):
            return []
        # Servers differ in whether they decode a path before or after they split it.
        readings = {tuple(map(unquote, _segments(path))), _segments(unquote(path))}
        return [other for other in others if any(map(other.answers_at, readings))]

    def climbs_to_another(self, tool: ServedTool, path: str) -> bool:
        """Whether a server that decodes `..%2F` before it routes would run another tool."""
        if ".." not in path or ".." not in (decoded := unquote(path).replace("\\", "/")).split("/"):
            return False
        method, segments = tool.operation.route.method, _segments(posixpath.normpath(decoded))
        others = (
            other for other in self.tools.values() if other is not tool and other.operation.route.method == method
        )
        return any(other.answers_at(segments) for other in others)

    def paired_read(self, write: ServedTool) -> ServedTool | None:
        """The tool that reads the record which `write` replaces."""
        operation = write.operation
        pattern = route_pattern((operation.merge and operation.merge.read) or f"GET {operation.route.path}")
        reads = [tool for tool in self.tools.values() if any(map(pattern.matches, tool.routes))]
        reads = [tool for tool in reads if tool.operation.risk == "read" and tool.operation.server == operation.server]
        return max(reads, key=lambda tool: tool.operation.route.document == operation.route.document, default=None)

    @cached_property
    def needs(self) -> dict[str, bytes]:
        """For each tool, a key for what it needs of a connection. Few differ, so each is worked out once."""
        shared: dict[bytes, bytes] = {}
        return {name: shared.setdefault(key := needs_of(tool.operation), key) for name, tool in self.tools.items()}

    @cached_property
    def by_needs(self) -> list[list[ServedTool]]:
        groups = defaultdict(list)
        for name, key in self.needs.items():
            groups[key].append(self.tools[name])
        return list(groups.values())

    @cached_property
    def schemes(self) -> dict[str, Scheme]:
        """The credentials that a connection can hold, most used first."""
        used = [s for tool in self.tools.values() for option in tool.operation.security for s in option]
        first = {scheme.name: scheme for scheme in reversed(used)}
        return {name: first[name] for name, _ in Counter(scheme.name for scheme in used).most_common()}

    @cached_property
    def variables(self) -> dict[str, str]:
        """The variables that a connection can set, each with its default."""
        if self.pack.variables:
            return {name: variable.default or "" for name, variable in self.pack.variables.items()}
        servers = [group[0].operation.server for group in self.by_needs]
        return {name: server.defaults.get(name, "") for server in servers for name in PLACEHOLDER.findall(server.url)}

    @cached_property
    def _starter_sets(self) -> dict[str, frozenset[str]]:
        return {
            name: frozenset(
                t.name for t in self.tools.values() if name in t.operation.sets and not t.operation.restricted
            )
            for name in self.pack.toolsets
        }

    def _select(self, text: str, granting: bool) -> frozenset[str]:
        selector = parse_selector(text)
        if selector.api not in ("", self.slug):
            return frozenset()
        if selector.route is None:
            return frozenset(self.tools.keys() & {selector.name})
        found = [tool for tool in self.tools.values() if any(map(selector.route.matches, _routes(tool, granting)))]
        named = selector.route.exact and len(found) == 1
        return frozenset(tool.name for tool in found if named or not granting or not tool.operation.restricted)


def served(tool: Tool, api: str, operation: Operation, routes: list[Route]) -> ServedTool:
    """Returns the tool as it would serve with the source's `operation`."""
    return ServedTool(tool.pk, api, tool.name, tool.overridden(operation), routes, operation.risk)


def needs_of(operation: Operation) -> bytes:
    """Equal for operations that ask the same of a connection."""
    bound = sorted({parameter.variable for parameter in operation.parameters})
    return msgspec.json.encode([operation.server, operation.security, bound])


def _segments(path: str) -> tuple[str, ...]:
    return tuple(path.rstrip("/").split("/"))


def _may_spell(tool: ServedTool, other: ServedTool) -> bool:
    """Whether some of `tool`'s path values, but not all, could lead to `other`."""
    ours, theirs = tool.operation, other.operation
    if ours.route.method != theirs.route.method or ours.server.url != theirs.server.url or "{}" not in tool.template:
        return False
    start, other_start = tool.template.partition("{}")[0], other.template.partition("{}")[0]
    alike = other_start.startswith(start) or ("{}" in other.template and start.startswith(other_start))
    return alike and not other.answers_at(_segments(tool.template))


def _routes(tool: ServedTool, granting: bool) -> list[Route]:
    """Earlier routes count too, but `GET *` must not go on granting what has become a DELETE."""
    return [route for route in tool.routes if not granting or route.method == tool.operation.route.method]


_loaded: dict[int, Catalog] = {}


def catalogs(**filters: Any) -> dict[str, Catalog]:
    """Current catalogs by API slug. It costs one small query while nothing has changed."""
    current = {}
    for pk, slug, stamp in Api.objects.filter(**filters).values_list("pk", "slug", "stamp"):
        if pk not in _loaded or _loaded[pk].stamp != stamp:
            _loaded[pk] = _load(Api.objects.get(pk=pk))
        current[slug] = _loaded[pk]
    return current


def catalog_of(api: Api) -> Catalog:
    return catalogs(pk=api.pk)[api.slug]


def _load(api: Api) -> Catalog:
    rows = Tool.objects.filter(api=api, retired_at=None).select_related("serving")
    tools = {
        row.name: served(row, api.slug, row.serving.operation, row.routes)
        for row in sorted(rows, key=lambda row: row.name)  # the same order on every database
        if row.serving
    }
    return Catalog(api.pk, api.slug, str(api), api.stamp, api.pack, (*api.pack.hosts, *api.hosts), tools)
