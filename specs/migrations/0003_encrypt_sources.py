"""Encrypts sources, whose URLs may hold a token, and takes the tokens out of what stays readable."""

import io
import json
import posixpath
import zipfile
from typing import Any

from django.db import migrations, models

from common.encryption import decrypt, encrypt, encrypt_json
from specs.outbound.source_tokens import document_name, without_tokens


def encrypt_sources(apps: Any, schema_editor: Any) -> None:
    Api, Revision, ImportRun = (apps.get_model("specs", name) for name in ("Api", "Revision", "ImportRun"))
    # Under the wrong key this must fail now: afterwards no one key would open everything.
    connections = apps.get_model("tenants", "Connection")._base_manager.exclude(encrypted_credentials="")
    for token in connections.values_list("encrypted_credentials", flat=True)[:1]:
        decrypt(token)
    sources = {*Api.objects.values_list("source", flat=True), *Revision.objects.values_list("source", flat=True)}
    sources |= {values.get("source", "") for values in ImportRun.objects.values_list("new_api", flat=True) if values}
    for api in list(Api.objects.exclude(source="")):
        Api.objects.filter(pk=api.pk).update(encrypted_source=encrypt_json(api.source))
    for pk in list(Revision.objects.values_list("pk", flat=True)):  # one at a time, as each holds an archive
        encrypt_revision(Revision.objects.get(pk=pk))
    for pk, values, cause in list(ImportRun.objects.values_list("pk", "new_api", "cause")):
        for source in sorted(sources, key=len, reverse=True) if cause else ():
            cause = without_tokens(cause, source)
        if "://" in (named := cause.partition(": ")[0]):  # a source that failed and was replaced is known only so
            cause = without_tokens(cause, named)
        ImportRun.objects.filter(pk=pk).update(cause=cause, encrypted_new_api=encrypt_json(values) if values else "")


def encrypt_revision(revision: Any) -> None:
    archive = bytes(revision.archive)
    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        origin = json.loads(files.comment)
        name = posixpath.basename(origin["entry"]) if origin["url"] else ""
        # An overlay may choose its document by name. Then the next refresh renames it, under review.
        if document_name(name) != name and "x-document" not in revision.overlay:
            archive = rename_document(revision, files, origin, document_name(name))
    report = json.loads(bytes(revision.report_data))
    for line in report:
        line |= {key: without_tokens(line[key], revision.source) for key in ("document", "reason") if key in line}
    revision.report_data = json.dumps(report).encode()
    revision.encrypted_source = encrypt_json(revision.source) if revision.source else ""
    revision.encrypted_paths, revision.encrypted_archive = encrypt_json(revision.paths), encrypt(archive)
    revision.save()


def rename_document(revision: Any, files: zipfile.ZipFile, origin: dict[str, str], name: str) -> bytes:
    """Gives a document that is named by a token another name, everywhere. Returns the revision's new archive."""
    old_entry, old_name = origin["entry"], posixpath.basename(origin["entry"])
    entry = posixpath.join(posixpath.dirname(old_entry), name)

    def renamed(value: Any) -> Any:
        return json.loads(json.dumps(value).replace(json.dumps(old_name), json.dumps(name)))

    revision.paths = sorted(entry if path == old_entry else path for path in revision.paths)
    revision.report_data = json.dumps(renamed(json.loads(bytes(revision.report_data)))).encode()
    for version in list(revision.versions.all()):
        old, new = (json.dumps(each, ensure_ascii=False).encode() for each in (old_name, name))
        version.document, version.definition = name, bytes(version.definition).replace(old, new)
        version.save()
    for tool in list(revision.api.tools.all()):
        tool.route_data = renamed(tool.route_data)
        tool.save()
        for change in list(tool.changes.all()):
            change.difference_data = renamed(change.difference_data)
            change.save()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = json.dumps(origin | {"entry": entry}).encode()
        for path in files.namelist():
            archive.writestr(path, files.read(path))  # other files may refer to it by its old name
        archive.writestr(entry, files.read(old_entry))
    return buffer.getvalue()


def mark_uploads(apps: Any, schema_editor: Any) -> None:
    """An upload under a pack was refreshed from the pack's source. What that proposed no longer waits."""
    for api in list(apps.get_model("specs", "Api").objects.filter(source="")):
        runs = api.runs.filter(status__in=("done", "suspect", "unchanged")).order_by("pk")
        history = list(runs.values_list("upload_name", "new_api"))
        if history and (history[-1][0] or all(history[0])):
            api.uploaded = True
            api.save()
            changes = apps.get_model("specs", "Change").objects
            foreign = changes.filter(tool__api=api, status="waiting", run__upload_name="")
            api.tools.filter(changes__in=foreign).update(held=None)
            foreign.update(status="superseded")


def encrypted() -> "models.TextField[str, str]":
    return models.TextField(default="", editable=False)


class Migration(migrations.Migration):
    dependencies = [("specs", "0002_end_outlived_overrides"), ("tenants", "0002_cache_table")]

    operations = [
        migrations.AddField("api", "encrypted_source", encrypted()),
        migrations.AddField("api", "uploaded", models.BooleanField(default=False, editable=False)),
        migrations.AddField("revision", "encrypted_source", encrypted()),
        migrations.AddField("revision", "encrypted_paths", encrypted()),
        migrations.AddField("revision", "encrypted_archive", encrypted()),
        migrations.AddField("importrun", "encrypted_new_api", encrypted()),
        migrations.RunPython(mark_uploads),
        migrations.RunPython(encrypt_sources),
    ]
