"""Random edits, deletions and faults; then a clean sweep must leave us equal to the provider."""

import re
from datetime import timedelta
from random import Random

import pytest

from harvest.models import Change, LogHead, Removal
from harvest.removals import decide
from search.indexer import catch_up
from sp_portal.samples.server import Reply
from tests.harvest.source import LONG_AGO, name, run_open_jobs

RECORD = re.compile(rb"<record>.*?</record>")
FAULTS = [
    lambda source, body: Reply(b"Oops", 500),
    lambda source, body: Reply(b"", 503, {"Retry-After": "0"}),
    lambda source, body: Reply(b"", 403),
    lambda source, body: b"<html><title>Maintenance</title></html>",
    lambda source, body: body[: len(body) // 2],
    lambda source, body: b"Notice: " + body.replace(b"Title", b"Ti\x01tle"),
    lambda source, body: source.error("badResumptionToken"),
    lambda source, body: source.error("noRecordsMatch"),
    lambda source, body: re.sub(rb"<resumptionToken.*</resumptionToken>", b"", body),
    lambda source, body: RECORD.sub(b"", body, count=2),
    lambda source, body: RECORD.sub(lambda match: match[0] * 2, body, count=1),
    lambda source, body: re.sub(rb"<metadata>.*?</metadata>", b"", body, count=1),
    lambda source, body: body.replace(b"<header>", b'<header status="deleted">', b"<ListRecords>" in body),
]


def edit(source, random):
    number = random.randrange(70)
    roll = random.random()
    if roll < 0.6 or name(number) not in source.provider.entries:
        backdated = LONG_AGO + timedelta(hours=random.randrange(1000))
        source.put(number, f"Title {number} v{random.randrange(10**6)}", at=random.choice([None, backdated]))
    elif roll < 0.8:
        source.provider.delete(name(number))
    else:
        source.provider.forget(name(number))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_a_clean_sweep_mends_everything_and_no_live_record_is_ever_deleted(source, client, monkeypatch, seed):
    random = Random(seed)
    monkeypatch.setattr("harvest.jobs.lease.SLICE_SECONDS", random.choice([0, 60]))
    source.fill(50).register()
    ever_gone = set()

    def unreliable(request, body):
        if random.random() < 0.1:
            edit(source, random)
            ever_gone.update(name(number) for number in range(70) if name(number) not in source.offered)
        return random.choice(FAULTS)(source, body) if random.random() < 0.25 else None

    source.misbehave(unreliable)
    for _ in range(6):
        for _ in range(random.randrange(12)):
            edit(source, random)
        # Only a record that is gone at some moment of this harvest may be deleted by it.
        ever_gone.clear()
        ever_gone.update(name(number) for number in range(70) if name(number) not in source.offered)
        head = LogHead.current()
        job = source.harvest(sweep=random.random() < 0.4)

        removed = Change.objects.filter(id__gt=head, kind="removed").values_list("record__oai_identifier", flat=True)
        assert set(removed) <= ever_gone
        assert "Unexpected" not in job.problem

    source.heal()
    job = source.sweep()
    for removal in Removal.objects.filter(status="held"):
        decide(removal, Removal.Status.APPROVED)
        [job] = run_open_jobs()

    source.assert_mirrored(job)
    catch_up()
    found = client.get("/api/v1/search", {"size": 100}).json()
    assert {hit["oai_identifier"]: hit["title"] for hit in found["results"]} == source.offered
    assert found["total"] == len(source.offered)
    for identifier, title in source.offered.items():
        if " v" in title:
            hits = client.get("/api/v1/search", {"q": title.split()[-1]}).json()["results"]
            assert identifier in [hit["oai_identifier"] for hit in hits]
