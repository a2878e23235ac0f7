"""Invisible characters that come along with a pasted secret, name or URL."""

import httpx
import pytest
from django.test import Client
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from common.errors import ConfigError
from common.pasting import clean_pasted
from gateway.environment import data_folder, origin, setting, stored_secret
from tenants.models import Connection
from tenants.stores.csv_import import read_sheet
from tests.gateway.api.support import Script
from tests.support.scene import PASSWORD
from tests.support.stores import TOKEN, add_pack_api
from tests.support.world import secret_of

UNSEEN = "\u200b\u200c\u200d\u200e\u200f\u202a\u202c\u2060\u2066\u2069\ufeff\u00ad\ufe0f\u061c"


def pasted(text):
    return f"\ufeff\u202a\u00a0{text[:3]}\u200b\u00ad{text[3:]}\u200d\u202c\u202f\u200b"


@given(
    st.lists(st.tuples(st.text(UNSEEN), st.characters(min_codepoint=33, max_codepoint=126))), st.text(UNSEEN + " \xa0")
)
def test_a_secret_comes_out_as_it_looks(pieces, edge):
    text = edge + "".join(map("".join, pieces)) + edge

    assert clean_pasted(text) == "".join(character for _, character in pieces)


@pytest.mark.parametrize("text", ["senha São João", "👩\u200d🍳 ❤\ufe0f", "\u0645\u06cc\u200c\u0631\u0648\u0645"])
def test_what_can_be_seen_stays(text):
    assert clean_pasted(text) == text


def by_page(scene, api, values):
    form = {f"{group}.{name}": text for group in ("variables", "credentials") for name, text in values[group].items()}
    url = reverse("admin:store_connection", args=[scene.store.pk, api.slug])
    scene.client("owner").post(url, form | {"send_to": values["send_to"], "action": "save"})


def by_route(scene, api, values):
    Script.of(scene.people["owner"]).ok("PUT", "tenants/acme/connections/vtex/", values)


def by_file(scene, api, values):
    scene.world.change_store(connections={"vtex": values})


def by_sheet(scene, api, values):
    cells = {"name": "New", "send_to": values["send_to"], **values["variables"], **values["credentials"]}
    data = f"{pasted('name')},{','.join(list(cells)[1:])}\n{','.join(cells.values())}".encode()
    by_file(scene, api, read_sheet(data, api, {}).stores()[0].connection)


@pytest.mark.parametrize("enter", [by_page, by_route, by_file, by_sheet])
def test_a_connection_is_stored_as_it_looked(scene, upstream, enter):
    api = add_pack_api(scene.world)
    credentials = {"appKey": pasted("the-key"), "appToken": pasted(TOKEN)}
    values = {"variables": {"accountName": pasted("acme")}, "credentials": credentials, "send_to": pasted(upstream.url)}

    enter(scene, api, values)

    stored = Connection.objects.get(api=api)
    assert (stored.variables, stored.send_to) == ({"accountName": "acme"}, upstream.url)
    assert stored.read_credentials() == {"appKey": "the-key", "appToken": TOKEN}


def test_a_files_source_and_hosts_are_stored_as_they_looked(scene, upstream):
    scene.world.apply({"apis": {"shop": {"source": pasted(upstream.url), "hosts": [pasted("shop.example.test")]}}})

    scene.api.refresh_from_db()
    assert (scene.api.source, scene.api.hosts) == (upstream.url, ["shop.example.test"])


def test_an_apis_source_and_hosts_are_stored_as_they_looked(scene, upstream):
    values = {"source": pasted(upstream.url), "hosts": [pasted("shop.example.test")]}

    Script.of(scene.people["superuser"]).ok("PATCH", "apis/shop/settings/", values)

    scene.api.refresh_from_db()
    assert (scene.api.source, scene.api.hosts) == (upstream.url, ["shop.example.test"])


def test_a_variable_that_only_looks_filled_does_not_send_a_rehearsal_to_the_live_store(scene, monkeypatch):
    monkeypatch.setenv("SANDBOX", " \u200b")
    values = {"send_to": "${SANDBOX}", "credentials": {"key": secret_of("acme")}}

    with pytest.raises(ConfigError, match="SANDBOX is empty"):
        scene.world.change_store(connections={"shop": values})


def test_a_pasted_key_token_and_username_let_their_holder_in(scene):
    url, token = scene.world.gateway.url, Script.of(scene.people["owner"]).secret

    def status(path, secret):
        return httpx.get(url + path, headers={"authorization": f"Bearer {secret}".encode()}, timeout=60).status_code

    for path, secret in (("/t/acme/tools.json", scene.key_secret), ("/api/v1/me/", token)):
        assert [status(path, each) for each in (pasted(secret), f"{secret}\xa0", f"{secret}é")] == [200, 200, 401]
    assert Client().post(reverse("account_login"), {"username": pasted("owner"), "password": PASSWORD}).url == "/admin/"


def test_settings_are_read_as_they_look_and_a_folder_keeps_its_name(monkeypatch, tmp_path):
    (file := tmp_path / "secret").write_text(pasted("a-secret") + "\r\n", encoding="utf-8")
    monkeypatch.setenv("PORTARIA_EXAMPLE_FILE", str(file))
    monkeypatch.setenv("PORTARIA_EXAMPLE_URL", pasted("https://mcp.example.test"))
    monkeypatch.setenv("PORTARIA_DATA_DIR", str(tmp_path / "a\u00a0b"))

    assert setting("PORTARIA_EXAMPLE", "") == stored_secret(file, str) == "a-secret"
    assert setting("PORTARIA_EXAMPLE_URL", "", origin) == "https://mcp.example.test"
    assert data_folder().name == "a\u00a0b"
