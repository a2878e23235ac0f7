"""The system's Chromium, driven by Playwright."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.processes import program

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def open_page():
    """A page whose script errors fail the test."""
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_QUIET)
        page, errors = browser.new_context(viewport={"width": 1280, "height": 860}).new_page(), []
        page.set_default_timeout(30_000)
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        browser.close()
    assert errors == []


def sign_in(page, scene, person):
    """Gives the browser a person's session, and returns the server's URL."""
    url = scene.world.gateway.url
    session = scene.client(person).cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": url}])
    return url
