"""Unchanged and broken sources, and refreshes that meet."""

import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from django.core.management import call_command
from django.db import connections

from common.audit import COMMAND_LINE
from common.errors import SpecError
from gateway.schedule import jobs
from specs import importing
from specs.models import ImportRun, Revision
from specs.refresh import planning
from specs.refresh.runs import new_run, perform
from tests.specs.refresh.support import TOKEN, archive, held, serving
from tests.support import documents
from tests.support.serving import eventually
from tests.support.upstream import HANG_UP, Answer


def test_an_unchanged_source_costs_a_conditional_request(shop):
    assert shop.refresh().status == "unchanged"

    assert shop.respond(shop.server.received[-1]).status == 304


def test_without_an_etag_it_costs_a_digest_and_a_later_etag_is_used(source):
    source.has_etag = False
    source.add()

    run = source.refresh()
    assert (run.status, run.documents, Revision.objects.count()) == ("unchanged", 0, 1)
    source.has_etag = True
    source.refresh()
    source.refresh()

    assert source.respond(source.server.received[-1]).status == 304


def test_a_new_overlay_is_applied_to_an_unchanged_source(shop, world):
    overlay = documents.overlay(documents.traits("/items", "get", title="Catalogue"))
    shop.add(overlay=str(world.write("overlay.json", overlay)))

    shop.refresh()

    assert serving()["shop_list_items"].title == "Catalogue"


def test_a_referenced_file_is_read_again_and_its_failure_fails_the_refresh(source):
    source.paths["/refunds"] = {"$ref": "refunds.json"}
    refunds = Answer({"post": {"summary": "Create refund"}})
    source.server.handler = lambda request: refunds if request.path == "/refunds.json" else source.respond(request)
    source.add()
    refunds.body["post"]["summary"] = "Refund"
    source.refresh()
    assert serving()["shop_create_refund"].title == "Refund"
    refunds.status = 503

    run = source.refresh()

    assert (run.status, held()) == ("failed", {})
    assert "status 503" in run.cause


BROKEN = {
    "error status": (Answer(b"<html>Bad gateway</html>", 502), "status 502"),
    "error page": (Answer(b"<html>Bad gateway</html>"), "shop.json"),
    "truncated archive": (Answer(archive({"shop.json": documents.shop()})[:300]), "truncated"),
    "truncated document": (Answer(b'{"openapi": "3.0.3", "paths": {"/items": '), "shop.json"),
    "no paths": (Answer(documents.document({})), "no operation"),
    "empty": (Answer(b""), "shop.json"),
    "hang-up": (HANG_UP, "shop.json"),
}


def test_a_broken_source_changes_nothing_and_the_run_says_why(shop):
    before = serving()
    for name, (answer, cause) in BROKEN.items():
        shop.server.answer(answer)

        run = ImportRun.objects.get(pk=shop.refresh().pk)

        assert (run.status, serving(), held()) == ("failed", before, {}), name
        assert cause in run.cause and TOKEN not in run.cause, name


def test_a_source_that_times_out_fails_the_run(shop, monkeypatch):
    monkeypatch.setattr(importing, "Downloader", partial(importing.Downloader, seconds=0.1))
    shop.server.handler = lambda request: time.sleep(1) or HANG_UP

    run = shop.refresh()

    assert run.status == "failed" and "did not answer" in run.cause


def test_a_fault_while_saving_leaves_the_serving_revision_whole(shop, monkeypatch):
    before = serving()
    shop.paths["/items"]["get"]["description"] = "Reworded."
    monkeypatch.setattr(planning.tools_imported, "send", lambda *_, **__: 1 / 0)

    run = shop.refresh()

    assert run.status == "failed" and "ZeroDivisionError" in run.cause
    assert (serving(), Revision.objects.count()) == (before, 1)


def test_a_killed_process_is_recorded_and_frees_the_api(shop, child_processes):
    before, release = serving(), threading.Event()
    shop.paths["/items"]["get"]["description"] = "Reworded."
    shop.server.received.clear()
    shop.server.handler = lambda request: release.wait(120) and shop.respond(request)
    run = new_run("shop", COMMAND_LINE, api=shop.api)
    with subprocess.Popen([sys.executable, "-m", "django", "run_import", str(run.pk)]) as child:
        try:
            eventually(lambda: shop.server.received, 120)
            jobs.tidy()
            assert ImportRun.objects.get().status == "running"
        finally:
            child.kill()
    release.set()

    eventually(lambda: jobs.tidy() or ImportRun.objects.get().status == "failed")

    assert "stopped" in ImportRun.objects.get().cause and serving() == before
    assert shop.refresh().status == "done"


def test_two_refreshes_of_one_api_take_turns(shop):
    shop.paths["/carts"] = {"get": {"summary": "List carts"}}
    shop.server.handler = lambda request: time.sleep(0.3) or shop.respond(request)
    first, second = (new_run("shop", COMMAND_LINE, api=shop.api).pk for _ in range(2))

    def in_thread(pk):
        try:
            perform(pk)
        finally:
            connections.close_all()

    with ThreadPoolExecutor() as threads:
        list(threads.map(in_thread, [first, second, first]))

    assert sorted(ImportRun.objects.values_list("status", flat=True)) == ["done", "unchanged"]
    assert held() == {"shop_list_carts": {"added"}}


def test_one_failing_api_does_not_stop_the_rest(shop, world):
    world.add_api("alpha")
    world.write("alpha.json", "<html>")
    shop.paths["/items"]["get"]["summary"] = "Browse"

    jobs.nightly()

    assert dict(ImportRun.objects.values_list("slug", "status")) == {"alpha": "failed", "shop": "done"}
    with pytest.raises(SpecError, match="of alpha did not"):
        call_command("refresh")
    assert ImportRun.objects.count() == 4
