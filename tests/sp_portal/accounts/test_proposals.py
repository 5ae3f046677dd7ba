import re

import pytest
from django.contrib.admin.models import LogEntry
from django.test import Client

from harvest.models import Job, Repository
from harvest.oai import addresses
from harvest.quality.models import Validation
from sp_portal.accounts.models import Proposal
from sp_portal.accounts.proposals import MOST_WAITING
from sp_portal.accounts.roles import Rank, managed_by
from tests.factories import make_repository, run_job
from tests.sp_portal.accounts.people import make_user


@pytest.fixture
def ada(as_user):
    return as_user("ada")


@pytest.fixture
def staff(db):
    (client := Client()).force_login(make_user("root", Rank.ADMIN))
    return client


@pytest.fixture
def asked(server):
    requests = []
    server.answer = lambda request: requests.append(request) or server.answer_truly(request)
    return requests


@pytest.fixture
def public():
    """The test's own provider passes for a public one, until `undo()`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(addresses, "is_private", lambda address: address != "127.0.0.1")
        yield patch


def propose(client, url):
    return client.post(
        "/proposals/new/", {"base_url": url, "profile": "openaire3", "wants_to_manage": "on"}, follow=True
    )


def decide(staff, verb, **form):
    return staff.post(f"/admin/accounts/proposal/{Proposal.objects.get().pk}/{verb}/", form, follow=True)


def test_a_proposal_is_validated_and_harvested_by_no_one_yet(client, ada, server, public):
    assert "Waiting for a worker" in propose(client, server.url).text
    run_job(Job.objects.get())
    page = client.get(Proposal.objects.get().get_absolute_url()).text
    assert "awaiting approval" in page and "Score" in page
    assert not Repository.objects.exists()


def test_a_proposal_is_validated_again_but_not_twice_at_once(client, ada, server, public):
    propose(client, server.url)
    run_job(Job.objects.get())
    for _ in range(2):
        client.post(Proposal.objects.get().get_absolute_url(), {"profile": "openaire3"})
    assert Validation.objects.count() == 2


@pytest.mark.parametrize("as_manager", [False, True])
def test_approval_registers_and_harvests_it(client, ada, staff, server, public, as_manager):
    propose(client, server.url)
    decide(staff, "approve", answer="Welcome", as_manager=as_manager)
    repository = Repository.objects.get(base_url=server.url, is_private=False)
    assert repository.jobs.harvests().open().exists() and managed_by(ada).exists() == as_manager
    assert "Welcome" in client.get(Proposal.objects.get().get_absolute_url()).text
    assert LogEntry.objects.get().change_message.startswith("Approve")


def test_the_admins_navigation_counts_the_proposals_that_wait(client, ada, staff, server, public):
    def count():
        return re.search(r"Proposals\s*</span>\s*<span[^>]*>\s*(\S+)", staff.get("/admin/auth/group/").text)[1]

    assert count() == "0"
    propose(client, server.url)
    assert count() == "1"


def test_a_declined_proposal_cannot_be_approved(client, ada, staff, server, public):
    propose(client, server.url)
    decide(staff, "decline", answer="Out of scope")
    assert decide(staff, "approve").status_code == 403
    assert "Out of scope" in client.get(Proposal.objects.get().get_absolute_url()).text


def test_a_private_address_is_refused_even_from_an_admin(staff, server, asked):
    assert "not on the public internet" in propose(staff, server.url).text
    assert not Proposal.objects.exists() and not asked


def test_an_address_that_turns_private_is_never_asked(client, ada, staff, server, public, asked):
    propose(client, server.url)
    public.undo()
    run_job(Job.objects.get())
    assert "private" in decide(staff, "approve").text
    assert not asked and not Repository.objects.exists() and Proposal.objects.get().is_waiting


@pytest.mark.parametrize("url", ["ftp://example.invalid/oai", "example.invalid", "https://a:b@example.invalid/", "\0"])
def test_what_is_no_base_url_is_refused(client, ada, url):
    assert "base_url" in propose(client, url).context["form"].errors


def test_a_known_repository_cannot_be_proposed(client, ada, server, public):
    make_repository(base_url=server.url)
    assert "knows this repository already" in propose(client, f"{server.url}?verb=Identify").text


def test_only_so_many_proposals_may_wait(client, ada, server, public):
    for number in range(MOST_WAITING + 1):
        response = propose(client, f"{server.url}{number}")
    assert "which is the limit" in response.text and Proposal.objects.count() == MOST_WAITING


def test_refused_proposals_count_towards_the_rate_limit(client, ada):
    assert [propose(client, "nothing").status_code for _ in range(11)] == [200] * 10 + [429]
