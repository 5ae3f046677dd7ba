"""The mailing in processes of its own, which are really killed, or really race."""

import pytest

from tests.community.mailbox import Mailbox, text_of

pytestmark = pytest.mark.slow

PREPARE = """
from tests.community.helpers import arrives, make_due, make_reader
for number in range({}):
    make_reader(f"r{{number}}", "coral")
arrives("Coral one")
make_due()
"""
RUN = """
from community.tasks import tick
from harvest.jobs.runner import run_until_closed
from harvest.models import Job
tick()
run_until_closed(list(Job.objects.open()))
"""
# Another work arrives, and the time comes for the try that was booked.
LATER = """
from django.utils import timezone
from community.models import Reader
from tests.community.helpers import arrives
arrives("Coral two")
Reader.objects.filter(attempts=1).update(due_at=timezone.now())
"""


@pytest.fixture
def mailbox(portal):
    with Mailbox().serving() as mailbox:
        portal.environment |= {
            "EMAIL_URL": f"smtp://127.0.0.1:{mailbox.port}",
            "SP_PORTAL_URL": "https://portal.example.org",
        }
        yield mailbox


def killed_at_the_second_digest(portal, mailbox, moment):
    def kill(address):
        if address != "r1@example.org" or worker.returncode is not None:
            return True
        worker.kill()
        return False

    setattr(mailbox, moment, kill)
    worker = portal.start("shell", "--verbosity", "0", "--command", PREPARE.format(3) + RUN)
    worker.wait(200)
    assert worker.returncode == -9
    portal.evaluate(LATER + RUN)


def test_a_worker_killed_while_it_sends_skips_and_repeats_nothing(portal, mailbox):
    killed_at_the_second_digest(portal, mailbox, "before_taking")
    assert sorted(mailbox.recipients) == ["r0@example.org", "r1@example.org", "r2@example.org"]
    assert all("Coral one" in text_of(message) for message in mailbox.messages)


def test_a_worker_killed_before_it_hears_the_servers_answer_repeats_only_that_very_message(portal, mailbox):
    killed_at_the_second_digest(portal, mailbox, "after_taking")
    first, again = (message for message in mailbox.messages if message["To"] == "r1@example.org")
    assert (first["Message-ID"], text_of(first)) == (again["Message-ID"], text_of(again))
    assert (len(mailbox.messages), len({message["Message-ID"] for message in mailbox.messages})) == (4, 3)


def test_two_workers_that_send_at_once_send_each_digest_once(portal, mailbox, tmp_path):
    portal.evaluate(PREPARE.format(60))
    race = f"""
from pathlib import Path
from harvest.jobs.queue import assign
from harvest.jobs.runner import run_until_closed
from tests.installation import eventually
import community.delivery
job = assign("digests")
Path("{tmp_path}", f"ready-{{job.pk}}").touch()
eventually(lambda: len(list(Path("{tmp_path}").glob("ready-*"))) == 2, pause=0.01)
run_until_closed([job])
"""
    workers = [portal.start("shell", "--verbosity", "0", "--command", race) for _ in range(2)]
    assert [worker.wait(200) for worker in workers] == [0, 0]
    assert sorted(mailbox.recipients) == sorted(f"r{number}@example.org" for number in range(60))
