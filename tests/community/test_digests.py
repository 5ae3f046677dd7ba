import re
from datetime import UTC, datetime, timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from community import delivery, digests
from community.interests import take_up
from community.models import Interest, Reader
from community.tasks import tick
from harvest.jobs.queue import claim
from harvest.metadata.description import Description
from harvest.models import Change, Job, Record, Repository, Worker
from harvest.records import Edit, cleaned, write_records
from search import feed
from search.index.reader import IndexUnavailable, snapshot
from search.indexer import Candidate, catch_up
from search.query.tree import Word, leaves
from tests.community.helpers import WORK, arrives, follow, make_community, make_due, make_reader, morning, new_titles
from tests.community.mailbox import text_of
from tests.factories import delete_record, make_repository
from tests.search.fulltext.conftest import site  # noqa: F401
from tests.search.helpers import add, add_many


def test_a_digest_arrives_with_the_works_that_came_since_the_search_was_saved(mailbox):
    arrives("Old coral")
    make_reader("ada", "coral")
    record = arrives("Young coral", creators=["Reef, Rita"])
    arrives("Young kelp")
    morning()
    [message] = mailbox.messages
    assert (message["To"], message["Subject"]) == ("ada@example.org", "[SP Portal] New for you: coral")
    for text in text_of(message), text_of(message, "html"):
        assert re.findall(r"(?:Old|Young) \w+", text) == ["Young coral"]
        assert f"https://portal.example.org/records/{record.public_id}" in text
        assert "Reef, Rita" in text


def test_each_work_is_told_once_and_a_day_without_news_brings_no_mail(mailbox):
    make_reader("ada", "coral", "reef")
    for title in "Coral reef one", "Kelp", "Coral reef two":
        arrives(title)
        morning()
    assert [re.findall(r"Coral reef \w+", text_of(each)) for each in mailbox.messages] == [
        ["Coral reef one"],
        ["Coral reef two"],
    ]


def test_nothing_is_sent_before_its_time(mailbox):
    make_reader("ada", "coral")
    arrives("Coral")
    tick()
    assert not Job.objects.exists()


@pytest.mark.parametrize("cause", [Change.Cause.HARVEST, Change.Cause.CLEANING, Change.Cause.UNDO])
def test_a_record_that_changes_or_comes_back_is_not_new(mailbox, cause):
    record = arrives("Coral")
    make_reader("ada", "coral")
    if cause == Change.Cause.UNDO:
        delete_record(record)
        catch_up()
    edit = cleaned(Description(title="Coral reefs"), record.public_id, record.oai_identifier)
    assert write_records(record.repository, [edit], cause).kinds
    catch_up()
    morning()
    assert mailbox.messages == []


def test_a_second_copy_is_not_new(mailbox):
    arrives(**WORK)
    make_reader("ada", "coral")
    arrives(**WORK, slug="mirror")
    morning()
    assert mailbox.messages == []


@pytest.mark.parametrize("removed", [0, 1])
def test_a_work_that_loses_a_copy_just_before_the_digest_is_told_at_the_next_try(mailbox, removed):
    make_reader("ada", "coral")
    copies = arrives(**WORK), arrives(**WORK, slug="mirror")
    delete_record(copies[removed])
    morning()
    catch_up()
    morning()
    morning()
    [message] = mailbox.messages
    assert copies[1 - removed].public_id in text_of(message)


def test_an_older_work_that_loses_a_copy_holds_up_no_digest(mailbox):
    arrives(**WORK)
    copy = arrives(**WORK, slug="mirror")
    make_reader("ada", "coral")
    arrives("Young coral")
    delete_record(copy)
    morning()
    assert len(mailbox.messages) == 1


def test_a_work_that_loses_a_copy_just_before_the_page_is_read_is_not_marked_as_seen(client, mailbox):
    client.force_login(make_reader("ada", "coral").user)
    arrives(**WORK)
    delete_record(arrives(**WORK, slug="mirror"))
    position = client.get("/for-you/").context["position"]
    catch_up()
    client.post("/for-you/seen", {"until": position})
    assert new_titles(client) == [WORK["title"]]


def test_a_copy_that_an_earlier_digest_covered_is_not_new_when_the_first_is_withdrawn(mailbox):
    make_reader("ada", "coral")
    first = arrives(**WORK)
    arrives(**WORK, slug="mirror")
    morning()
    delete_record(first)
    catch_up()
    morning()
    assert len(mailbox.messages) == 1


def test_a_work_that_matches_by_its_text_and_is_edited_just_before_the_digest_is_not_skipped(mailbox, site):  # noqa: F811
    make_reader("ada", "axolotls")
    site.add(site.pdf(), key="paper")
    site.index()
    site.add(site.pdf(), key="paper", year=2020)
    morning()
    assert mailbox.messages == []
    site.index()
    morning()
    [message] = mailbox.messages
    assert "Salamanders" in text_of(message)


def listed_as_deleted(key):
    repository = Repository.objects.first() or make_repository()
    edit = Edit(Record.public_id_for(repository.slug, key), key, "deleted", source_datestamp="2026-01-01")
    write_records(repository, [edit], Change.Cause.HARVEST)
    catch_up()


def test_a_record_that_was_first_listed_as_deleted_is_new_once_when_it_is_released(mailbox):
    make_reader("ada", "coral")
    listed_as_deleted("private")
    arrives("Coral public")
    mailbox.refusals["ada@example.org"] = "451 Try later"
    morning()
    mailbox.refusals.clear()
    arrives("Coral released", key="private")
    for _ in range(3):
        morning()
    told = [re.findall(r"Coral \w+", text_of(each)) for each in mailbox.messages]
    assert told == [["Coral public"], ["Coral released"]]


def test_a_work_that_a_restore_lost_is_told_when_it_is_harvested_again(mailbox):
    make_reader("ada", "coral")
    listed_as_deleted("lost")
    Record.objects.update(was_live=True)  # as a restore leaves it, for its tombstone
    morning()
    arrives("Coral", key="lost")
    morning()
    morning()
    assert len(mailbox.messages) == 1


def test_a_released_record_is_not_new_if_a_copy_was_there_before(mailbox):
    listed_as_deleted("private")
    arrives(**WORK, slug="mirror")
    make_reader("ada", "coral")
    arrives(**WORK, key="private")
    morning()
    assert mailbox.messages == []


def test_a_work_that_is_withdrawn_before_the_morning_is_not_told(mailbox):
    make_reader("ada", "coral")
    delete_record(arrives("Coral"))
    morning()
    assert mailbox.messages == []


def test_a_work_that_the_index_has_not_committed_waits_for_the_next_digest(mailbox):
    make_reader("ada", "coral")
    arrives("Coral one")
    add("Coral two")
    morning()
    catch_up()
    morning()
    assert [re.findall(r"Coral \w+", text_of(each)) for each in mailbox.messages] == [["Coral one"], ["Coral two"]]


def test_a_work_that_changed_before_it_was_indexed_is_not_skipped(mailbox, monkeypatch):
    arrives("Kelp")
    make_reader("ada", "coral")
    add("Coral draft", key="first")
    second = add("Coral two")
    add("Coral one", key="first")
    with monkeypatch.context() as patch, Candidate() as indexer:
        patch.setattr(feed, "BATCH", 1)
        while snapshot().position < second.pk:
            indexer.step(second.pk)
    assert snapshot().position == second.pk
    morning()
    catch_up()
    morning()
    assert sorted(re.findall(r"Coral \w+", "".join(map(text_of, mailbox.messages)))) == ["Coral one", "Coral two"]


def test_a_long_list_is_cut_and_its_link_leads_to_exactly_the_rest(mailbox, client):
    client.force_login(make_reader("ada", "coral").user)
    add_many([{"title": f"Coral {number}"} for number in range(25)])
    catch_up()
    morning()
    arrives("Coral of the next day")
    text = text_of(mailbox.messages[0])
    assert len(re.findall(r"Coral \d+", text)) == 10
    link = re.search(r"See all 25 new works\s+https://portal.example.org(\S+)", text)[1]
    pages = [client.get(link), client.get(f"{link}&page=2")]
    assert [hit.about.title for page in pages for hit in page.context["hits"]] == [
        f"Coral {number}" for number in reversed(range(25))
    ]


def test_members_hear_of_a_communitys_works_and_of_no_others(mailbox):
    reader = make_reader()
    take_up(reader, Interest(community=make_community("coral", "kelp")))
    take_up(reader, Interest(community=make_community(slug="empty")))
    for title in "New coral", "New kelp", "New desert":
        arrives(title)
    morning()
    assert re.findall("New (coral|kelp|desert)", text_of(mailbox.messages[0])) == ["kelp", "coral"]


def test_an_interest_can_be_kept_out_of_the_mail(mailbox):
    make_reader("ada", "coral").interests.update(is_mailed=False)
    arrives("Coral")
    morning()
    assert mailbox.messages == []


def test_only_the_verified_addresses_of_active_accounts_get_mail(mailbox):
    make_reader("unverified", "coral", verified=False)
    make_reader("closed", "coral")
    make_reader("uninterested", "coral", frequency="never")
    make_reader("ada", "coral")
    User.objects.filter(username="closed").update(is_active=False)
    arrives("Coral")
    morning()
    assert mailbox.recipients == ["ada@example.org"]


@pytest.mark.parametrize("missing", ["MAIL_IS_SET", "SITE_URL"])
def test_without_a_mail_server_or_a_public_address_nothing_pretends(mailbox, settings, client, missing):
    reader = make_reader("ada", "coral")
    arrives("Coral")
    setattr(settings, missing, "")
    morning()
    client.force_login(reader.user)
    page = client.get("/for-you/alerts").text
    assert "not set up to send e-mail" in page
    assert 'name="frequency"' not in page
    assert (mailbox.messages, Reader.objects.get().mailed_until) == ([], 0)


def test_each_digest_is_in_its_readers_language(mailbox):
    make_reader("ada", "coral")
    Reader.objects.filter(pk=make_reader("li", "coral").pk).update(language="zh-hans")
    arrives("Coral", access="open")
    morning()
    english, chinese = (text_of(message, "html") for message in mailbox.messages)
    assert "Open access" in english
    assert 'lang="zh-hans"' in chinese
    assert "开放获取" in chinese


def test_text_from_records_and_readers_stays_text(mailbox):
    make_reader("ada", "coral").interests.update(name="<i>mine</i>\r\nBcc: other@example.org")
    arrives("Coral <b> & kelp")
    morning()
    [message] = mailbox.messages
    assert "Bcc" not in message
    assert "Coral <b> & kelp" in text_of(message)
    assert "Coral &lt;b&gt; &amp; kelp" in text_of(message, "html")
    assert "<i>" not in text_of(message, "html")


def test_one_click_unsubscribes_and_a_link_scanner_does_not(mailbox):
    make_reader("ada", "coral")
    arrives("Coral one")
    morning()
    assert mailbox.messages[0]["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    path = re.search(rb"List-Unsubscribe:\s+<https://portal.example.org(\S+)>\r\n", mailbox.raw[0])[1].decode()
    stranger = Client(enforce_csrf_checks=True)
    assert (stranger.get(path).status_code, stranger.head(path).status_code) == (200, 200)
    assert stranger.post(f"{path}x").status_code == 404
    assert Reader.objects.get().frequency == "daily"
    assert stranger.post(path, {"List-Unsubscribe": "One-Click"}).status_code == 200
    arrives("Coral two")
    morning()
    assert len(mailbox.messages) == 1


def test_unsubscribing_while_the_digest_is_sent_holds(mailbox, monkeypatch):
    make_reader("ada", "coral")
    arrives("Coral")

    def compose(*arguments):
        Reader.objects.get().set_frequency("never")
        return digests.compose(*arguments)

    monkeypatch.setattr(delivery, "compose", compose)
    morning()
    assert Reader.objects.get().due_at is None


def test_mail_that_is_turned_on_begins_then(mailbox, client, reader):
    follow(reader, "coral")
    arrives("Coral before")
    client.post("/for-you/alerts", {"frequency": "weekly", "language": "en"})
    arrives("Coral after")
    morning()
    assert re.findall(r"Coral \w+", text_of(mailbox.messages[0])) == ["Coral after"]
    assert Reader.objects.get().due_at.weekday() == 0


@pytest.mark.parametrize("refusal", ["550 No such user", "451 Try later", None])
def test_a_refused_address_costs_only_itself_and_loses_nothing(mailbox, refusal):
    for name in "ada", "bad", "cyd":
        make_reader(name, "coral")
    arrives("Coral")
    mailbox.refusals["bad@example.org"] = refusal
    morning()
    assert mailbox.recipients == ["ada@example.org", "cyd@example.org"]
    bad = Reader.objects.get(user__username="bad")
    assert bad.problem == (refusal or "SMTPServerDisconnected")
    is_final = refusal == "550 No such user"
    assert (
        bad.due_at == bad.next_mailing(timezone.now()) if is_final else bad.due_at < timezone.now() + timedelta(hours=1)
    )
    mailbox.refusals.clear()
    morning()
    assert mailbox.recipients[2:] == ["bad@example.org"]


def test_a_malformed_address_costs_only_itself(mailbox):
    make_reader("bad", "coral").user.emailaddress_set.update(email="two\nlines@example.org")
    make_reader("ada", "coral")
    arrives("Coral")
    morning()
    assert mailbox.recipients == ["ada@example.org"]


def test_a_search_that_is_no_longer_valid_costs_only_itself(mailbox):
    reader = make_reader()
    take_up(reader, Interest(name="Gone", parameters="collection=gone"))
    follow(reader, "coral")
    arrives("Coral")
    morning()
    assert re.search(r"Gone ==\s+This search could not be run.*Coral", text_of(mailbox.messages[0]), re.DOTALL)


def test_a_search_that_fails_in_the_engine_is_tried_again_and_then_named(mailbox, monkeypatch):
    make_reader("bad", "poison", "coral")
    make_reader("ada", "coral")
    arrives("Coral")
    hits = type(snapshot()).hits

    def failing(self, node, *arguments, **options):
        if Word("poison") in leaves(node):
            raise IndexUnavailable
        return hits(self, node, *arguments, **options)

    monkeypatch.setattr(type(snapshot()), "hits", failing)
    morning()
    morning()
    assert mailbox.recipients == ["ada@example.org"]
    morning()
    assert re.search(r"could not be run.*Coral", text_of(mailbox.messages[1]), re.DOTALL)


def test_while_the_mail_server_is_down_the_job_says_so_and_waits(silent_mailbox):
    make_reader("ada", "coral")
    arrives("Coral")
    make_due()
    tick()
    lease = claim(Job.objects.get(), Worker.objects.create(role="runner", host="tests", pid=1))
    assert delivery.send_digests(lease) is None
    lease.release()
    tick()
    job = Job.objects.get()
    assert "The mail server takes no mail" in job.problem
    assert job.not_before > timezone.now()
    with silent_mailbox.serving():
        morning()
    assert (silent_mailbox.recipients, Job.objects.get().problem) == (["ada@example.org"], "")


@given(
    st.integers(1_600_000_000, 2_200_000_000).map(lambda seconds: datetime.fromtimestamp(seconds, UTC)),
    st.sampled_from(["UTC", "Europe/Berlin", "Pacific/Auckland"]),
    st.sampled_from([("daily", 1), ("weekly", 7)]),
)
def test_the_next_mailing_is_the_next_six_o_clock_or_the_next_mondays(now, zone, period):
    frequency, days = period
    with timezone.override(zone):
        due_at = timezone.localtime(Reader(frequency=frequency).next_mailing(now))
    assert timedelta(0) < due_at - now <= timedelta(days=days, hours=1)
    assert due_at.hour == 6
    assert frequency == "daily" or due_at.weekday() == 0
