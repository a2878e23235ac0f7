"""Emails and posts to the webhook about requests."""

import smtplib
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.mail.backends.locmem import EmailBackend
from django.db import connections
from django.db.models import F
from django.test import Client
from django.utils import timezone
from django_scopes import scopes_disabled

from gateway.approvals import notices, outbox
from gateway.approvals.deciding import approve, resume
from gateway.models import Approval, Notice
from tenants.models import Membership, Role, Tenant
from tests.gateway.writes.shop import EMAIL, PRICE, ended
from tests.support.serving import eventually
from tests.support.upstream import HANG_UP, Answer, Upstream

HOSTILE = "<!channel> @here https://evil.example Bcc: thief@example.test"


@pytest.fixture(autouse=True)
def hook(settings, monkeypatch):
    server = Upstream()
    monkeypatch.setattr(notices, "POLL_SECONDS", 0.05)
    settings.EMAIL_URL, settings.NOTICE_WEBHOOK = "memorymail://", server.url
    yield server
    server.stop()


@pytest.fixture
def propose(world, agent, shop, boss):
    world.change_store(writes="approve")
    shop.records |= {f"/prices/{n}": dict(PRICE) for n in range(1, 41)}

    def propose(count):
        rows = [{"tool": "shop_update_price", "arguments": {"id": n, "base": 108}} for n in range(1, count + 1)]
        answer = agent.call("propose_changes", title=HOSTILE, reason=HOSTILE, changes=rows)
        ended(approval := Approval.objects.get(uid=answer.json["id"]))
        return approval

    return propose


def delivered(count):
    eventually(lambda: Notice.objects.filter(due_at=None).count() >= count)
    assert Notice.objects.count() == count


def later(minutes):
    for model in (Approval, Notice):
        model.objects.update(created_at=F("created_at") - timedelta(minutes=minutes))


def test_one_notice_goes_out_with_a_link_and_no_arguments(ask, boss, mailoutbox, hook, settings):
    approval = ask("shop_create_refund", amount=987654.25, email=EMAIL)
    ask("shop_create_refund", amount=987654.25, email=EMAIL)

    delivered(2)
    (post,), (mail,), url = hook.received, mailoutbox, settings.PUBLIC_URL + approval.get_absolute_url()
    text = f"acme: a call to shop_create_refund waits for approval. {url}"
    assert post.json == {"event": "approval.pending", "text": text, "url": url}
    assert mail.to == ["boss@example.test"] and url in mail.body
    assert "987" not in mail.subject + mail.body.replace(url, "") and EMAIL not in mail.body


def test_a_set_is_told_once_in_our_own_words(propose, mailoutbox, hook):
    Tenant.objects.update(name="Acme\r\nBcc: other@example.test")

    propose(30)

    delivered(2)
    (post,), (mail,) = hook.received, mailoutbox
    assert post.json["text"].startswith("acme: a set of 30 changes waits for approval.")
    assert "\n- " in mail.body and mail.message()["Bcc"] is None
    assert "evil" not in post.body.decode() + mail.subject + mail.body


def test_a_burst_is_told_at_its_start_and_then_together(ask, boss, mailoutbox, hook):
    ask("shop_create_refund", amount=1)
    delivered(2)
    for amount in range(2, 15):
        ask("shop_create_refund", amount=amount)
    notices.store_due_notices()
    assert Notice.objects.count() == 2

    later(2)

    delivered(4)
    assert mailoutbox[1].subject == "Portaria: Acme Store: 13 requests wait for approval."
    assert "and 3 more" in mailoutbox[1].body
    assert hook.received[1].json["url"].endswith("/admin/gateway/approval/")


def test_each_decider_reads_their_own_language(ask, mailoutbox, monkeypatch):
    monkeypatch.setattr(notices, "details", lambda _: notices.translation.get_language())
    for role in Role:
        person = User.objects.create_user(role.name, f"{role.name}@example.test", is_staff=True)
        Membership.objects.create(tenant=Tenant.objects.get(), user=person, role=role)
        (client := Client()).force_login(person)
        if role == Role.APPROVER:
            client.post("/admin/language/", {"language": "pt-br"})
            Client().force_login(person)  # a browser that is set to English changes nothing

    ask("shop_create_refund", amount=1)

    delivered(4)
    languages = {mail.to[0].partition("@")[0]: mail.body.split("\n\n")[1] for mail in mailoutbox}
    assert languages == {"approver": "pt-br", "operator": "en", "owner": "en"}


def test_a_set_that_pauses_and_then_ends_badly_is_told_each_time(propose, shop, boss, hook):
    approval = propose(40)
    delivered(2)
    shop.before_write = lambda: Answer({"error": HOSTILE}, 400)
    approve(approval, actor=boss)
    delivered(4)
    (client := Client()).force_login(boss)
    assert "Acme Store: a request has paused." in client.get("/admin/").text
    ended(approval)
    answers = [HANG_UP]
    shop.before_write = lambda: answers.pop() if answers else None

    resume(approval, actor=boss)

    delivered(6)
    assert [post.json["event"] for post in hook.received[1:]] == ["approval.paused", "approval.incomplete"]
    assert "Done: 39 of 40. Failed: 0. Outcome unknown: 1." in hook.received[2].json["text"]
    assert "evil" not in hook.received[1].json["text"]


def test_a_failing_mail_server_loses_no_notice_and_repeats_no_other(ask, boss, mailoutbox, hook, monkeypatch):
    def refuse(*_):
        raise smtplib.SMTPServerDisconnected

    with monkeypatch.context() as patch:
        patch.setattr(EmailBackend, "send_messages", refuse)
        ask("shop_create_refund", amount=1)
        soon = timezone.now() + timedelta(minutes=2)
        eventually(Notice.objects.filter(reader=boss, tries=1, due_at__lt=soon).exists)

    Notice.objects.filter(reader=boss).update(due_at=timezone.now())

    delivered(2)
    assert (len(mailoutbox), len(hook.received)) == (1, 1)


def test_a_mail_server_that_hangs_holds_up_no_set(propose, boss, monkeypatch, shop):
    reached, release = threading.Event(), threading.Event()
    monkeypatch.setattr(EmailBackend, "send_messages", lambda *_: (reached.set(), release.wait(60)))
    approval = propose(3)
    assert reached.wait(60)
    try:
        approve(approval, actor=boss)
        eventually(lambda: len(shop.writes) == 3)
    finally:
        release.set()


def test_racing_processes_send_a_notice_once(shop, boss, mailoutbox, hook):
    expires = timezone.now() + timedelta(hours=1)
    Approval.objects.create(tenant=Tenant.objects.get(), size=2, expires_at=expires)
    together = threading.Barrier(4)

    def process(_):
        together.wait()
        with scopes_disabled():
            notices.store_due_notices()
            while outbox.send_next():
                pass
        connections.close_all()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(process, range(4)))

    assert (len(mailoutbox), len(hook.received)) == (1, 1)
