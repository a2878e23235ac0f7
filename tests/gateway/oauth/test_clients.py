import socket
import ssl
from datetime import UTC, datetime, timedelta
from functools import partial
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from django.test import Client
from oauth2_provider.models import Application

from common.network import client as outbound
from gateway.oauth import clients
from tests.common.test_address_guard import Network
from tests.gateway.oauth.conftest import BACK, App, register
from tests.support.upstream import Answer, Upstream

CODE_FLOW = ["authorization_code", "refresh_token"]


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A loopback server with TLS, whose certificate our outbound client trusts."""
    key, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=test"),
        datetime.now(UTC),
    )
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, path = serialization.Encoding.PEM, tmp_path / "site.pem"
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    monkeypatch.setattr(outbound, "_tls", lambda: ssl.create_default_context(cafile=path))
    server = Upstream()
    server.get_request = lambda: (
        context.wrap_socket(socket.socket.accept(server.socket)[0], server_side=True),
        ("", 0),
    )
    server.client_id = f"https://127.0.0.1:{server.server_port}/client.json"
    yield server
    server.stop()


def test_the_clients_in_use_connect_by_document_and_by_registration(app, scene, site):
    shapes = [
        ({"grant_types": [*CODE_FLOW, "urn:ietf:params:oauth:grant-type:jwt-bearer"]}, BACK),
        ({"grant_types": [*CODE_FLOW, "urn:ietf:params:oauth:grant-type:device_code"]}, BACK),
        ({"token_endpoint_auth_method": "private_key_jwt"}, BACK),
        ({"redirect_uris": ["http://localhost/callback"]}, "http://localhost:53124/callback"),
        ({"redirect_uris": ["cursor://editor.example/oauth", BACK]}, "cursor://editor.example/oauth"),
    ]
    for metadata, back in shapes:
        site.answer(Answer({"client_id": site.client_id, "redirect_uris": [BACK]} | metadata))
        for client_id in (site.client_id, register(**metadata).json()["client_id"]):
            other = App(scene, client_id, back)
            assert scene.client("operator").get(other.consent_url()).status_code == 200, metadata
            assert other.refresh(other.connect()).status_code == 200, metadata


def test_a_bad_document_is_explained(app, scene, site):
    good, client = {"client_id": site.client_id, "redirect_uris": [BACK]}, scene.client("owner")
    faults = [
        (Answer(good | {"client_id": "https://else.example/c"}), "not the address"),
        (Answer(good | {"redirect_uris": ["javascript://x/alert(1)"]}), "redirect_uris"),
        (Answer(good | {"padding": "x" * 20_000}), "16 KB"),
        (Answer(b"[" * 10_000), "JSON object"),
        (Answer(good, 302, {"location": site.client_id}), "status 302"),
    ]
    for answer, cause in faults:
        site.answer(answer)
        response = client.get(app.consent_url(client_id=site.client_id))
        assert (response.status_code, cause in response.text) == (400, True), cause
    assert Application.objects.count() == 1


def test_only_a_member_of_staff_makes_us_fetch(app, scene, site):
    other = App(scene, site.client_id)
    statuses = [client.get(other.consent_url()).status_code for client in (Client(), scene.client("stranger"))]

    assert (statuses, other.trade("code").status_code, site.received) == ([302, 404], 401, [])


def test_a_document_at_a_private_address_is_not_fetched(app, scene, monkeypatch):
    network = Network(["10.0.0.1"])
    monkeypatch.setattr(clients, "Client", partial(outbound.Client, resolver=network, open_socket=network.tried.append))

    response = scene.client("owner").get(app.consent_url(client_id="https://chat.example/client.json"))

    assert ("not a public address" in response.text, network.tried) == (True, [])


def test_a_bad_registration_names_its_field(app):
    uris = ["http://chat.example/", "https://a.example\\@b.example/", "https://a@b.example/", f"{BACK}#x", f"{BACK} x"]
    uris += ["data://text/html", "https://999.1.1.1/", "https://xn--a/", 7]
    faults = [("redirect_uris", [uri]) for uri in uris]
    for field, value in [*faults, ("redirect_uris", []), ("client_name", 7), ("grant_types", ["password"])]:
        response = register(**{field: value})
        assert (response.status_code, field in response.json().get("error_description", "")) == (400, True), value
    assert Application.objects.count() == 1


def test_a_name_keeps_only_what_can_be_seen(app):
    assert register(client_name="Ch\u202e\0at\r\napp").json()["client_name"] == "Chat app"


def test_registrations_are_limited_by_address(app):
    statuses = [register().status_code for _ in range(60)]

    assert statuses == [201] * 59 + [429]
    assert int(Client(headers={"x-forwarded-for": "192.0.2.9"}).post("/oauth/register")["Retry-After"]) > 0
