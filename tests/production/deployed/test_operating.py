from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.world import secret_of

PUBLIC = {"PORTARIA_PUBLIC_URL": "https://mcp.example.test"}


def test_log_lines_are_json_with_the_request_s_id_and_no_secret(pair, postgres, upstream):
    server, agent = pair[0], pair[0].agent("logged")
    reply = agent.post("tools/call", {"name": "shop_update_item", "arguments": {"id": 1, "name": "planted-value"}})
    uid = reply.headers["x-request-id"]
    (line,) = [line for line in server.log_lines() if line["request_id"] == uid]
    assert line.items() >= {"level": "INFO", "store": "logged", "outcome": "ok", "status": 200}.items()
    assert postgres.query("site", "SELECT tool FROM gateway_call WHERE uid = %s", uid) == [("shop_update_item",)]

    with postgres.down():
        failed = server.get("/admin/invitation/planted-link/")
    assert failed.status_code == 500
    (line,) = [line for line in server.log_lines() if line["request_id"] == failed.headers["x-request-id"]]
    assert line["level"] == "ERROR" and "OperationalError" in line["exc_info"]
    log = server.log.read_text()
    assert [text for text in (agent.key, secret_of("logged"), "planted-value", "planted-link") if text in log] == []


def test_metrics_are_off_without_a_token_and_probes_answer_on_any_host(pair):
    assert pair[0].get("/metrics", authorization="Bearer").status_code == 404
    assert [pair[0].get(path, host="pod.test").status_code for path in ("/healthz", "/readyz")] == [200, 200]
    assert pair[0].get("/admin/login/", host="pod.test").status_code == 400


def test_a_trusted_proxy_s_https_is_believed(site):
    with site.serving(**PUBLIC) as server:
        assert server.get("/admin/login/", host="mcp.example.test").status_code == 301
        page = server.get("/admin/login/", host="mcp.example.test", x_forwarded_proto="https")
    assert page.status_code == 200 and "Secure" in page.headers["set-cookie"]
    assert page.headers["strict-transport-security"] == "max-age=31536000"


def test_it_serves_tls_itself_and_names_a_certificate_that_it_cannot_load(site, tmp_path, upstream):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=mcp.example.test")
    now = datetime.now(UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    files = {"PORTARIA_TLS_CERTIFICATE": tmp_path / "certificate.pem", "PORTARIA_TLS_KEY": tmp_path / "key.pem"}
    variables = PUBLIC | {name: str(path) for name, path in files.items()}
    assert "TLS cannot be served" in site.run("serve", "--port", 0, fails=True, **variables)

    files["PORTARIA_TLS_CERTIFICATE"].write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
    files["PORTARIA_TLS_KEY"].write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain))
    with site.serving(scheme="https", **variables) as server:
        assert server.get("/admin/login/").status_code == 200
        assert not server.agent("other").call("shop_list_items").is_error
