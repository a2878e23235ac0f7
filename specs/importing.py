"""Fetches and compiles a source, adds an API from it, and changes an API's settings."""

import itertools
import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
from django.conf import settings
from django.db import transaction
from django.dispatch import Signal
from django.utils.translation import gettext as _

from common.audit import Actor, assign, record, require_superuser
from common.encryption import encrypt
from common.errors import ConfigError
from common.json import dump_json
from common.network.urls import is_url
from common.pasting import clean_pasted, clean_source
from specs.catalog.recipes import recipe_names
from specs.compiler.build import Compilation, Draft, Progress, compile_bundle
from specs.compiler.fingerprint import compiler_fingerprint
from specs.compiler.naming import BuiltIn, name_tools
from specs.compiler.operation import Operation, Route
from specs.compiler.overlay import Overlay
from specs.compiler.servers import hosts_of, split_url
from specs.compiler.sources import Bundle, open_download, open_source
from specs.compiler.text import plain
from specs.models import Api, Revision, Tool, ToolVersion
from specs.outbound.download import Downloader
from specs.outbound.source_tokens import HIDDEN, document_name, hiding_tokens, without_tokens

tools_imported = Signal()  # sent with `api`, inside the transaction


@dataclass
class CompiledSource:
    """A compiled source. Making one is slow, so it is done before any transaction opens."""

    compilation: Compilation
    revision: Revision  # not saved yet


def source_of(api: Api) -> str:
    """Returns what a refresh reads. The pack's source never takes the place of an upload."""
    return api.source or ("" if api.uploaded else api.pack.source)


def fetch(api: Api, progress: Progress | None = None) -> CompiledSource:
    with hiding_tokens(source_of(api)):
        bundle, validators = open_api_source(api, {})
        assert bundle
        return compile_source(api, bundle, progress, validators)


def open_api_source(api: Api, validators: dict[str, str]) -> tuple[Bundle | None, dict[str, str]]:
    """Returns the source's files and the headers for a later conditional request.

    The files are None if `validators` show that the source has not changed.
    """
    if not (source := source_of(api)):
        raise ConfigError(_("An API needs a source or a pack."), field="source")
    _check_source(source)
    download = Downloader(settings.ALLOWED_NETWORKS, settings.LIMITS)
    if not is_url(source):
        return open_source(source, settings.LIMITS, download), {}
    reply = download.fetch(source, validators)
    if reply.status == 304:
        return None, validators
    asks = {"If-None-Match": reply.headers.get("etag"), "If-Modified-Since": reply.headers.get("last-modified")}
    # A date is good to the second only, so it is used where there is no ETag.
    validators = dict([(name, value) for name, value in asks.items() if value and value.isascii()][:1])
    bundle = open_download(source, reply.content, settings.LIMITS, download)
    if bundle.entry and (name := posixpath.basename(bundle.entry)) not in api.overlay:  # which may choose it by name
        entry = bundle.entry.removesuffix(name) + document_name(name)
        bundle.files[entry], bundle.entry = reply.content, entry
    return bundle, validators


def compile_source(
    api: Api, bundle: Bundle, progress: Progress | None = None, validators: dict[str, str] | None = None
) -> CompiledSource:
    compilation = compile_bundle(bundle, api.pack, api.overlay, progress)
    source = source_of(api)
    compilation.report = [
        msgspec.structs.replace(
            line, document=without_tokens(line.document, source), reason=without_tokens(line.reason, source)
        )
        for line in compilation.report
    ]
    revision = Revision(
        digest=bundle.digest(bundle.used),
        encrypted_archive=encrypt(bundle.to_archive()),
        compiler=compiler_fingerprint(),
        validators=validators if validators and is_one_download(bundle, bundle.used) else {},
        overlay=api.overlay,
        report_data=dump_json(compilation.report),
    )
    revision.source, revision.paths = source, sorted(bundle.used)
    return CompiledSource(compilation, revision)


def is_one_download(bundle: Bundle, paths: Collection[str]) -> bool:
    """Returns whether the source was read in one request.

    If it is not, a referenced file may change while the source's own URL answers that nothing has.
    """
    return not bundle.entry or len(paths) == 1


def occurrences(drafts: list[Draft]) -> list[int]:
    """Returns each draft's index among those with the same route. Two folders can hold a file of the same name."""
    counters: dict[Route, Iterator[int]] = defaultdict(itertools.count)
    return [next(counters[draft.operation.route]) for draft in drafts]


def name_operations(api: Api, operations: list[Operation], taken: set[str]) -> list[str]:
    return name_tools(api.slug, operations, {*taken, *BuiltIn, *recipe_names(api)}, by_summary=api.pack.name_by_summary)


@transaction.atomic
def add_api(api: Api, fetched: CompiledSource, *, actor: Actor) -> Api:
    """Saves a new API with its first revision. All of its tools serve at once, and their hosts are approved."""
    require_superuser(actor)
    operations = [draft.finish(api.pack) for draft in fetched.compilation.drafts]
    hosts = [] if api.pack.hosts else sorted({host for operation in operations for host in hosts_of(operation)})
    api.save(force_insert=True)
    fetched.revision.api = api
    fetched.revision.save()
    api.title, api.revision = api.title or plain(fetched.compilation.title)[:200], fetched.revision
    api.hosts, api.compiler = api.hosts or hosts, compiler_fingerprint()
    api.save()
    tools = Tool.objects.bulk_create(
        Tool(api=api, name=name, route_data=[msgspec.to_builtins(operation.route)])
        for name, operation in zip(name_operations(api, operations, set()), operations, strict=True)
    )
    versions = [
        ToolVersion(tool=tool, revision=fetched.revision, occurrence=occurrence).define(operation)
        for tool, operation, occurrence in zip(tools, operations, occurrences(fetched.compilation.drafts), strict=True)
    ]
    ToolVersion.objects.bulk_create(versions, batch_size=200)
    for tool, version in zip(tools, versions, strict=True):
        tool.serving = version
    Tool.objects.bulk_update(tools, ["serving"], batch_size=200)
    record(actor, "api.added", api.slug, tools=len(tools))
    tools_imported.send(Api, api=api)
    return api


def new_api(**values: Any) -> Api:
    """Returns a validated API that is not saved yet."""
    api = Api()
    assign(api, _without_invisible(values))
    _check_settings(api)
    return api


@transaction.atomic
def change_api(api: Api, values: Mapping[str, Any], *, actor: Actor) -> set[str]:
    """Changes an API's settings and returns the changed fields.

    A new source or overlay takes effect at the next refresh.
    """
    require_superuser(actor)
    api = api.locked()
    changes = assign(api, _without_invisible(values))
    if "pack_name" in changes:
        raise ConfigError(_("An API's pack cannot be changed. Add it again under another name."), field="pack")
    _check_settings(api)
    if changes:
        api.save()
        # A source's URL may hold a token, and an overlay is long.
        shown = {name: change for name, change in changes.items() if name not in ("source", "overlay")}
        record(actor, "api.changed", api.slug, fields=sorted(changes), **shown)
    return set(changes)


def _without_invisible(values: Mapping[str, Any]) -> dict[str, Any]:
    """Returns an API's settings without the invisible characters that come with a pasted URL or host."""
    seen = dict(values)
    if source := seen.get("source"):
        seen["source"] = clean_source(source)
    if isinstance(hosts := seen.get("hosts"), list):
        seen["hosts"] = [clean_pasted(host) if isinstance(host, str) else host for host in hosts]
    return seen


def _check_settings(api: Api) -> None:
    _check_source(source_of(api))
    if api.overlay.strip():
        Overlay(api.overlay, "overlay", settings.LIMITS)
    if not isinstance(api.hosts, list) or not all(isinstance(host, str) and "/" not in host for host in api.hosts):
        raise ConfigError(_("List host names only, such as api.example.com."), field="hosts")


def _check_source(source: str) -> None:
    if is_url(source) and "@" in split_url(source)[1]:
        raise ConfigError(_("A source's URL cannot hold a user name or password."), field="source")
    if is_url(source) and HIDDEN in source:
        raise ConfigError(_("Give the whole URL, with its token in the place of “…”."), field="source")
