"""A token in a source's URL is stored encrypted, and shown nowhere."""

import base64
import io
import json
import uuid

import pytest
import yaml
from cryptography.fernet import Fernet
from django.core.management import call_command
from hypothesis import given
from hypothesis import strategies as st

from common.audit import COMMAND_LINE
from common.errors import PortariaError
from specs.models import Api, ToolVersion
from specs.outbound.source_tokens import masked_source, replace_tokens, without_tokens
from specs.refresh.rebuilding import rebuild_outdated
from specs.refresh.runs import new_run, perform, refresh_api
from tenants.config.export import export_config
from tests.specs.refresh.support import serving
from tests.support import documents
from tests.support.stored import everything_stored
from tests.support.upstream import Answer

TARGETS = {
    "query": ("/specs/shop.json?access={}", "planted-in-a-query"),
    "short query": ("/shop.json?t={}", "pl4nt"),
    "bare query": ("/shop.json?{}", "planted-with-no-name"),
    "folder": ("/{}/v1/shop.json", "Zk8plantedQ2x7Lm"),
    "short folder": ("/d/{}/shop.json", "plantd"),
    "file": ("/specs/{}.json", "9fplanted3c1e7b2a"),
}


@pytest.fixture(params=TARGETS.values(), ids=TARGETS)
def private(request, world, upstream, unscoped):
    """Gives a source's URL and its token. Of the two files that it refers to, one is missing."""
    target, token = request.param[0].format(request.param[1]), request.param[1]
    document = documents.shop()
    document["paths"] |= {"/refunds": {"$ref": "refunds.json"}, "/lost": {"$ref": "lost.json"}}
    folder = target.rpartition("/")[0]
    files = {target: document, f"{folder}/refunds.json": {"post": {"summary": "Create refund"}}}

    def respond(seen):
        asked = f"{seen.path}?{seen.raw_query}".removesuffix("?")
        return Answer(files[asked]) if asked in files else Answer(status=404)

    upstream.handler = respond
    return upstream.url + target, token, files


def test_no_row_log_or_listing_holds_the_token(private, world, upstream, caplog):
    url, token, files = private
    assert perform(new_run("shop", COMMAND_LINE, new_api={"slug": "shop", "source": url}).pk).status == "done"
    world.add_store()
    runs = [refresh_api(Api.objects.get(), actor=COMMAND_LINE)]
    files.popitem()
    runs.append(refresh_api(Api.objects.get(), actor=COMMAND_LINE))
    for answer in (Answer(status=401), Answer(b"<html>"), Answer(b"PK damaged")):
        upstream.answer(answer)
        runs.append(refresh_api(Api.objects.get(), actor=COMMAND_LINE))
        with pytest.raises(PortariaError) as caught:
            world.apply({"apis": {"other": {"source": url}}})
        assert token not in str(caught.value)

    assert [run.status for run in runs] == ["done", *["failed"] * 4] and "refunds.json" in runs[1].cause
    assert token.encode() not in everything_stored()
    assert token not in caplog.text + json.dumps(world.agent().tools())


def test_after_a_rotation_the_new_key_alone_rebuilds_and_refreshes(shop, settings):
    settings.ENCRYPTION_KEYS = [new := Fernet.generate_key().decode(), *settings.ENCRYPTION_KEYS]
    call_command("reencrypt", stdout=io.StringIO())
    settings.ENCRYPTION_KEYS = [new]
    Api.objects.update(compiler="")
    ToolVersion.objects.update(compiler="", definition=b"{}")

    rebuild_outdated()

    assert len(serving()) == 5 and shop.refresh().status == "unchanged"


def test_an_export_has_a_variable_for_a_token_in_the_path(shop, world, monkeypatch):
    world.apply({"apis": {"shop": {"source": (url := "https://docs.example.test/v2/Zk8plantedQ2x7Lm/shop.json")}}})
    exported = export_config()
    monkeypatch.setenv("SHOP_SOURCE_PATH_2", "Zk8plantedQ2x7Lm")

    world.apply(exported)

    assert yaml.safe_load(exported)["apis"]["shop"]["source"].endswith("/v2/${SHOP_SOURCE_PATH_2}/shop.json")
    assert shop.api.source == url


@pytest.mark.parametrize(
    "source",
    [
        "https://github.com/vtex/openapi-schemas/archive/refs/heads/master.zip",
        "https://api.example.test/api/v3.1.0/2024-06-20/openapi3.yaml?format=json&v=2",
        "https://example.test/swagger/v1/CatalogSellerPortalApi.json",
        "https://example.test/VTEX%20-%20Card%20Token%20Vault%20API.json",
        "/srv/specs/3f9a8b7c6d5e4f3a/shop #2.json",
    ],
)
def test_an_ordinary_source_is_shown_whole(source):
    assert masked_source(source) == source


@pytest.mark.parametrize("source", ["htps://a.test/x?key=planted", "a.test/x?k=planted", "ftp://me:planted@a.test/x"])
def test_a_mistyped_url_keeps_its_token_out_of_the_cause(source, world):
    run = perform(new_run("shop", COMMAND_LINE, new_api={"slug": "shop", "source": source}).pk)

    assert "No such file" in run.cause and "planted" not in run.cause


def test_a_report_keeps_routes_that_look_like_the_sources_folder():
    text = "$.paths['/api/items'] matches nothing"

    assert without_tokens(text, "https://a.test/api/openapi.json") == text


@given(st.integers(), st.sampled_from(["/{}/a.json", "/a/{}.yaml", "/a/{}", "/a?v={}", "/a#{}"]))
def test_generated_tokens_are_masked_wherever_they_stand(seed, place):
    random = uuid.uuid5(uuid.NAMESPACE_URL, str(seed))
    for token in (str(random), random.hex, base64.urlsafe_b64encode(random.bytes).decode().rstrip("=")):
        assert masked_source("https://a.test" + place.format(token)) == "https://a.test" + place.format("…")


@given(st.sampled_from(["", "https://"]), st.text("ab1/?#&=@:.%[ \n"))
def test_putting_each_token_back_gives_the_source(scheme, rest):
    assert replace_tokens(scheme + rest, lambda name, token: token) == scheme + rest
    assert without_tokens("It failed.", scheme + rest) == "It failed."
