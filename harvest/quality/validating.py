"""The validation job: first the endpoint, then its records, from our store if we have them and else a sample."""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress

from django.utils import timezone

from harvest.harvesting.clients import client_for
from harvest.jobs.lease import Lease
from harvest.metadata.elements import Element
from harvest.metadata.guidelines import PROFILES
from harvest.metadata.guidelines.checks import ERROR, score
from harvest.metadata.guidelines.records import check_record
from harvest.models import Job, Original, Repository, Store
from harvest.oai.client import Client
from harvest.oai.failures import BrokenReply, Failure, Interrupted, ProtocolError
from harvest.oai.transport import Limits
from harvest.oai.xml import parse_element
from harvest.quality.endpoint import ENDPOINT_CHECKS
from harvest.quality.models import Findings, Validation
from harvest.quality.probing import Probe
from harvest.quality.reports import results_of

LIMITS = Limits(silence_seconds=60, reply_seconds=120)
BATCH = 500
LONGEST_QUOTE = 200
RUNS_WITH_FINDINGS = 3
MOST_IDLE_PAGES = 20
REMEMBERED_PAGES = 100
# Beside a harvest, which shares our processor, we work for one part in this many.
COURTESY = 20


def validate(lease: Lease) -> str | None:
    validation = Validation.objects.get(pk=lease.job.arguments["validation"])
    repository = validation.repository or Repository(base_url=validation.base_url, is_private=validation.is_private)
    run = Run(lease, validation)
    try:
        with client_for(repository, attempts=2, limits=LIMITS) as client:
            lease.on_interrupt = client.interrupt
            if not lease.job.checkpoint:
                run.check_endpoint(client)
            while not lease.job.checkpoint["is_done"]:
                if lease.should_yield:
                    return None
                if validation.is_from_store:
                    run.check_stored()
                else:
                    run.check_sample(client)
    except Interrupted:
        return None
    except Failure as failure:
        job = lease.job
        job.problem, job.advice, job.request, job.reply = (
            failure.problem,
            failure.advice,
            failure.request,
            failure.reply,
        )
        validation.problem = failure.problem
    run.finish()
    return Job.Outcome.INCOMPLETE if validation.problem else Job.Outcome.COMPLETE


def _is_in(set_spec: str, original: Original) -> bool:
    return any(f"{spec}:".startswith(f"{set_spec}:") for spec in original.sets.split())


class Run:
    def __init__(self, lease: Lease, validation: Validation) -> None:
        self.lease, self.job, self.validation = lease, lease.job, validation
        self.profile = PROFILES[validation.profile]

    def check_endpoint(self, client: Client) -> None:
        validation, repository = self.validation, self.validation.repository
        probe = Probe(client, self.profile)
        verdicts = {check.name: probe.verdict(check) for check in ENDPOINT_CHECKS[self.profile.name]}
        validation.endpoint_verdicts = {
            name: verdict[:LONGEST_QUOTE] if isinstance(verdict, str) else verdict for name, verdict in verdicts.items()
        }
        prefix = None
        with suppress(BrokenReply, ProtocolError):  # the verdicts tell of it
            prefix = probe.prefix
        store = self._store(prefix) if repository and prefix else None
        if verdicts.get("set") is True:
            validation.set_spec = self.profile.set_spec
            # Headers need not name every set that they are in. Then only the repository can tell its members.
            if store and not store.originals.filter(sets__contains=validation.set_spec).exists():
                store = None
        elif repository and repository.sets and not store:
            validation.set_spec = repository.sets[0]
        validation.is_from_store = store is not None
        with self.lease.commit():
            self.job.checkpoint = {
                "is_done": not prefix,
                "prefix": prefix,
                "after": 0,
                "token": "",
                "idle": 0,
                "marks": [],
            }
            self.job.expected = repository.record_count if repository and store else validation.sample_size
            validation.save()

    def _store(self, prefix: str) -> Store | None:
        stores = Store.objects.filter(repository=self.validation.repository, prefix=prefix)
        return next((store for store in stores if store.originals.filter(is_deleted=False).exists()), None)

    def check_stored(self) -> None:
        began, checkpoint, set_spec = time.monotonic(), self.job.checkpoint, self.validation.set_spec
        stored = Original.objects.filter(store=self._store(checkpoint["prefix"]), pk__gt=checkpoint["after"])
        originals = list(stored.select_related("record").defer("record__encoded").order_by("pk")[:BATCH])
        records = [
            (original.record.oai_identifier, parse_element(original.xml))
            for original in originals
            if not original.is_deleted and (not set_spec or _is_in(set_spec, original))
        ]
        ids = [original.record_id for original in originals]
        progress = {"after": originals[-1].pk if originals else 0, "is_done": len(originals) < BATCH}
        self._check(records, progress, min(ids, default=None), max(ids, default=None))
        if not self.job.checkpoint["is_done"] and Job.objects.harvests().filter(status=Job.Status.ONGOING).exists():
            self.lease.interrupted.wait((time.monotonic() - began) * (COURTESY - 1))

    def check_sample(self, client: Client) -> None:
        validation, checkpoint = self.validation, self.job.checkpoint
        arguments = {"resumptionToken": checkpoint["token"]} if checkpoint["token"] else {"set": validation.set_spec}
        try:
            page = client.ask("ListRecords", {"metadataPrefix": checkpoint["prefix"], **arguments})
        except ProtocolError as error:
            if error.code != "noRecordsMatch":
                raise
            self._check([], {"is_done": True})
            return
        wanted = validation.sample_size - validation.records
        records = [
            (item.identifier, item.metadata) for item in page.items if item.metadata is not None and not item.is_deleted
        ]
        # A list that runs in a circle comes back to a page that it has given.
        mark = page.items[0].identifier if page.items else page.token
        if mark in checkpoint["marks"]:
            self._check([], {"is_done": True})
            return
        checkpoint["marks"] = [*checkpoint["marks"][-REMEMBERED_PAGES:], mark]
        idle = 0 if records else checkpoint["idle"] + 1
        is_done = len(records) >= wanted or not page.token or idle > MOST_IDLE_PAGES
        self._check(records[:wanted], {"token": page.token, "idle": idle, "is_done": is_done})

    def _check(
        self,
        records: Iterable[tuple[str, Element]],
        progress: Mapping[str, object],
        first: int | None = None,
        last: int | None = None,
    ) -> None:
        validation = self.validation
        failures: dict[str, dict[str, str]] = defaultdict(dict)
        for identifier, root in records:
            has_error = False
            for check, verdict in check_record(validation.profile, root):
                tally = validation.tallies.setdefault(check.name, [0, 0])
                tally[0] += 1
                if isinstance(verdict, str):
                    tally[1] += 1
                    failures[check.name][identifier] = verdict[:LONGEST_QUOTE]
                    has_error |= check.level == ERROR
            validation.records += 1
            validation.records_with_errors += has_error
        findings = [
            Findings(
                validation=validation,
                check_name=name,
                first_record=first,
                last_record=last,
                compressed=Findings.pack(failed),
            )
            for name, failed in failures.items()
        ]
        with self.lease.commit():
            Findings.objects.bulk_create(findings)
            self.job.checkpoint |= progress
            self.job.received = validation.records
            validation.save()

    def finish(self) -> None:
        validation = self.validation
        validation.finished_at = timezone.now()
        if not validation.problem:
            endpoint, records = (score(result.tally for result in part) for part in results_of(validation))
            # With no record to judge, that part earns nothing.
            validation.score = 0.75 * (records or 0) + 0.25 * (endpoint or 0)
        with self.lease.commit():
            validation.save()
            outdated = list(validation.series().values_list("pk", flat=True)[RUNS_WITH_FINDINGS:])
            Findings.objects.filter(validation__in=outdated).delete()
