"""Work that outlasts its call."""

import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from gateway.jobs.tracking import tidy_jobs
from gateway.models import Call, DailyUsage, Job, Outcome
from tests.support.serving import Agent, eventually
from tests.support.upstream import Answer

CODE = "(await call('shop_get_item', {'id': 1}))['name']"


@pytest.fixture
def release(settings, upstream, unscoped):
    settings.JOB_AFTER_SECONDS, release = 0.3, threading.Event()
    upstream.handler = lambda sent: release.wait(60) and Answer({"name": "planted-kettle"})
    yield release
    release.set()


def start(agent):
    answer = agent.call("run_script", code=CODE)
    assert not answer.is_error
    assert answer.blocks[0].startswith('{"job":')
    return answer.json["job"]


def ended(agent, job):
    return eventually(lambda: '"progress"' not in (answer := agent.call("check_job", id=job)).text and answer)


def test_a_job_gives_its_progress_and_then_its_result_to_its_caller_only(release, agent, world, upstream):
    job, other = start(agent), world.agent()
    eventually(lambda: upstream.received)
    assert agent.call("check_job", id=job).json["progress"]["calls_queued"] == 1
    assert "no job with this id" in other.call("check_job", id=job).text
    assert Call.objects.get(uid=job).outcome == Outcome.RUNNING

    release.set()

    assert ended(agent, job).json == "planted-kettle"
    assert "planted" not in eventually(lambda: Job.objects.get().encrypted_result)
    assert agent.call("check_job", id=job).json == "planted-kettle"
    assert "no job with this id" in other.call("check_job", id=job).text
    world.settle()
    assert Call.objects.get(uid=job).outcome == Outcome.OK
    assert DailyUsage.objects.get().calls == Call.objects.count()


def test_a_result_is_kept_for_an_hour(release, agent):
    job = start(agent)
    release.set()
    eventually(lambda: Job.objects.get().encrypted_result)
    Job.objects.update(updated_at=timezone.now() - timedelta(minutes=61))

    eventually(lambda: "kept for an hour" in agent.call("check_job", id=job).text)
    tidy_jobs()
    assert not Job.objects.exists()


def test_a_result_is_withheld_once_its_store_masks_personal_data(release, agent, world, upstream):
    world.change_store(personal_data="show")
    job = start(agent)
    eventually(lambda: upstream.received)
    world.change_store(personal_data="mask")
    release.set()

    assert "withheld" in ended(agent, job).text


@pytest.mark.parametrize("killed", [False, True])
def test_a_job_lost_to_a_restart_says_so(release, agent, world, killed):
    job = start(agent)
    threading.Timer(1, release.set).start()
    world.stop()
    if killed:  # it had no time to store anything
        Job.objects.update(encrypted_result="", updated_at=timezone.now() - timedelta(minutes=1))
        Call.objects.filter(uid=job).update(outcome=Outcome.RUNNING, at=timezone.now() - timedelta(hours=1))
        tidy_jobs()

    answer = Agent(f"{world.gateway.url}/t/acme/mcp", agent.key).call("check_job", id=job)

    assert (answer.is_error, "gateway restarted" in answer.text) == (True, True)
    assert Call.objects.get(uid=job).outcome == Outcome.FAILED
