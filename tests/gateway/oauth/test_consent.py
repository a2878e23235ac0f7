import httpx
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.test import Client

from gateway.models import Grant
from tenants.models import ToolSet
from tests.gateway.oauth.conftest import BACK, query_of
from tests.support.scene import PASSWORD


def test_only_a_store_with_the_switch_on_is_discovered(app, scene):
    url = scene.world.gateway.url
    on, off, unknown = (httpx.post(f"{url}/t/{slug}/mcp") for slug in ("acme", "bolt", "none"))
    metadata = f"{url}/.well-known/oauth-protected-resource/t/acme/mcp"

    assert (on.status_code, on.text) == (401, off.text) == (401, unknown.text)
    assert on.headers["www-authenticate"] == f'Bearer resource_metadata="{metadata}"'
    assert off.headers["www-authenticate"] == unknown.headers["www-authenticate"] == "Bearer"
    assert httpx.get(metadata).json()["resource"] == scene.store.mcp_url
    assert httpx.get(metadata.replace("acme", "bolt")).status_code == 404
    assert httpx.get(f"{url}/.well-known/oauth-authorization-server").json()["issuer"] == url
    scene.world.change_store(oauth=False)
    assert httpx.get(f"{url}/.well-known/oauth-authorization-server").status_code == 404
    assert httpx.post(f"{url}/oauth/register").status_code == 404


def test_a_faulty_request_is_explained_and_grants_nothing(app, scene):
    client, url = scene.client("owner"), scene.store.mcp_url
    resources = ["", scene.world.gateway.url, f"{url}/", "https://else.example/t/acme/mcp", [url, url]]
    faults = [
        *(({"resource": each}, "one resource") for each in resources),
        ({"code_challenge": ""}, "S256"),
        ({"code_challenge": "x" * 200}, "S256"),
        ({"code_challenge_method": "plain"}, "S256"),
        ({"code_challenge_method": ""}, "S256"),
        ({"response_type": "token"}, "response_type"),
        ({"client_id": "unknown"}, "client_id"),
        ({"client_id": "\0"}, "null character"),
        ({"state": ["a", "b"]}, "repeats state"),
        ({"redirect_uri": "https://else.example/back"}, "redirect URI"),
        ({"redirect_uri": "https://chat.example:99999/back"}, "redirect_uri"),
    ]
    for changes, cause in faults:
        response = client.post(app.consent_url(**changes), {"allow": ""})
        assert (response.status_code, cause in response.text) == (400, True), changes
    assert not Grant.objects.exists()


def test_parameters_that_we_do_not_use_are_ignored(app, scene):
    url = app.consent_url(nonce="n" * 300, response_mode="fragment", prompt="none", grant="1") + "&stray=%zz"
    answer = query_of(scene.client("owner").post(url, {"allow": ""})["Location"])

    assert (answer["state"], answer["iss"]) == ("a b&c", scene.world.gateway.url)
    assert app.trade(answer["code"]).status_code == 200


def test_another_store_and_one_with_the_switch_off_are_not_found(app, scene):
    stranger = scene.client("stranger")
    for resource in (scene.store.mcp_url, scene.other.mcp_url):
        response = stranger.post(app.consent_url(resource=resource), {"allow": ""})
        assert (response.status_code, "Acme Store" in response.text) == (404, False)


def test_only_the_allow_button_grants(app, scene):
    client, forger = scene.client("owner"), Client(enforce_csrf_checks=True)
    forger.force_login(scene.people["owner"])
    foreign_set = ToolSet.objects.create(name="not the store's")

    assert client.get(app.consent_url(allow="1", approval_prompt="auto"))["X-Frame-Options"] == "DENY"
    assert forger.post(app.consent_url(), {"allow": ""}).status_code == 403
    assert "valid choice" in client.post(app.consent_url(), {"allow": "", "toolsets": foreign_set.pk}).text
    location = client.post(app.consent_url(), {"deny": ""})["Location"]
    assert location.startswith(f"{BACK}?")
    assert query_of(location) == {"error": "access_denied", "state": "a b&c", "iss": scene.world.gateway.url}
    assert not Grant.objects.exists()


def test_a_password_alone_does_not_pass_two_factor(app, scene):
    TOTP.activate(scene.people["owner"], generate_totp_secret())
    client = Client()
    assert client.post("/admin/login/", {"username": "owner", "password": PASSWORD}).url == "/admin/login/code/"

    assert client.post(app.consent_url(), {"allow": ""}).url.startswith("/admin/login/?next=")
