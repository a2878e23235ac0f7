"""Makes the stored state agree with a configuration file: all of it, or none."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction

from specs.audit import Actor
from specs.catalog import catalogs
from specs.compiler.build import Progress
from specs.compiler.overlay import Overlay
from specs.compiler.parsing import parse
from specs.compiler.sources import is_url
from specs.errors import ConfigError, PortariaError
from specs.importing import add_api, change_api, fetch, new_api
from specs.models import Api
from tenants.config.format import ApiConfig, Config, TenantConfig, read_config, read_file
from tenants.connections import save_connection
from tenants.models import Tenant, ToolSet
from tenants.selection import explain_gaps
from tenants.stores import save_tenant
from tenants.toolsets import save_toolset, toolsets_named


def apply_file(path: Path, *, actor: Actor, progress: Progress | None = None) -> list[str]:
    """Returns what to tell the user."""
    config, notes = read_config(path), []
    stored = {api.slug: api for api in Api.objects.all()}
    values, imports = {}, {}
    for slug, api_config in config.apis.items():
        with _at(path, "apis", slug):
            values[slug] = _api_values(api_config, path.parent, stored.get(slug))
            if slug not in stored:
                api = new_api(slug=slug, **values[slug])
                imports[slug] = api, fetch(api, progress)
    with transaction.atomic():
        for slug in config.apis:
            with _at(path, "apis", slug):
                if slug in imports:
                    stored[slug] = add_api(*imports[slug], actor=actor)
                    notes.append(_imported(stored[slug]))
                # A new API too: importing fills an empty `hosts`, which applying again would empty.
                if waiting := change_api(stored[slug], values[slug], actor=actor) & {"source", "overlay"}:
                    what = " and ".join(sorted(waiting))
                    notes.append(f"{slug}: the new {what} is saved for the next refresh (portaria refresh {slug}).")
        for name, toolset_config in config.toolsets.items():
            with _at(path, "toolsets", name):
                toolset = ToolSet.objects.filter(name=name).first() or ToolSet()
                save_toolset(toolset, {"name": name, **toolset_config.given()}, actor=actor)
        tenants = [_apply_tenant(path, slug, each, actor) for slug, each in config.tenants.items()]
    return notes + list(_idle_selectors(config)) + [f"{t.slug}: {explain_gaps(t)}" for t in tenants]


@contextmanager
def _at(path: Path, *place: str) -> Iterator[None]:
    """Says where in the file an error's cause is."""
    try:
        yield
    except PortariaError as error:
        field = [error.field] if isinstance(error, ConfigError) and error.field else []
        raise ConfigError(f"{path.name}: {'.'.join([*place, *field])}: {error}") from None


def _api_values(config: ApiConfig, folder: Path, stored: Api | None) -> dict[str, Any]:
    values = config.given()
    if "pack" in values:
        values["pack_name"] = values.pop("pack")
    if config.source and not is_url(config.source):
        values["source"] = _absolute(_named(config.source, folder))
    if "overlay" in values:
        values["overlay"] = text = overlay_text(config.overlay, folder)
        if text and stored and stored.overlay and _overlay_data(text) == _overlay_data(stored.overlay):
            del values["overlay"]
    return values


def _named(name: str, folder: Path) -> Path:
    return folder / os.path.expanduser(name)  # noqa: PTH111  (pathlib's raises if the tilde names no user)


def _absolute(path: Path) -> str:
    """Links stay, so that a refresh follows one that has been pointed elsewhere, unless a `..` climbs out of one."""
    plain, real = os.path.normpath(path.absolute()), os.path.realpath(path)
    return plain if os.path.realpath(plain) == real else real


def overlay_text(overlay: str | dict[str, Any] | None, folder: Path) -> str:
    if not overlay or isinstance(overlay, dict):
        return json.dumps(overlay, indent=2, ensure_ascii=False) if overlay else ""
    data = read_file(_named(overlay, folder))
    parse(data, overlay, settings.LIMITS)  # names the file if it is not text
    text = data.decode("utf-8-sig")
    Overlay(text, overlay, settings.LIMITS)
    return text


def _overlay_data(text: str) -> Any:
    return parse(text.encode(), "overlay.yaml", settings.LIMITS)


def _imported(api: Api) -> str:
    assert api.revision
    skipped = [f"\n  {line}" for line in api.revision.report if line.status == "skipped"]
    return f"{api.slug}: imported {api.tools.count():,} tools.{''.join(skipped)}"


def _apply_tenant(path: Path, slug: str, config: TenantConfig, actor: Actor) -> Tenant:
    with _at(path, "tenants", slug):
        tenant = Tenant.objects.filter(slug=slug).first() or Tenant(slug=slug, name=slug)
        values = {name: value for name, value in config.given().items() if name not in ("quota", "connections")}
        if "toolsets" in values:
            values["toolsets"] = toolsets_named(config.toolsets)
        tenant = save_tenant(tenant, values | config.quota.given(), actor=actor)
    for api_slug, connection in config.connections.items():
        with _at(path, "tenants", slug, "connections", api_slug):
            if (api := Api.objects.filter(slug=api_slug).first()) is None:
                raise ConfigError(f"There is no API named {api_slug}. Add it under `apis`.")
            save_connection(tenant, api, connection.given(), actor=actor)
    return tenant


def _idle_selectors(config: Config) -> Iterator[str]:
    """Not errors: a source may have dropped the operation since the file was written."""
    lists = [each.include + each.exclude for each in config.toolsets.values()]
    lists += [each.enable + each.disable + each.pinned for each in config.tenants.values()]
    known = catalogs().values()
    for text in dict.fromkeys(text.strip() for texts in lists for text in texts):
        if not any(catalog.select([text], granting=False) for catalog in known):
            yield f"The selector {text!r} matches no tool."
