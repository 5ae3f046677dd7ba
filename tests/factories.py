"""Repositories and records made through the real write path, without HTTP."""

from xml.sax.saxutils import escape

from django.db import transaction
from django.utils.module_loading import import_string

from harvest import intake
from harvest.jobs.kinds import KINDS
from harvest.jobs.queue import claim
from harvest.models import Change, Job, Record, Repository, Worker
from harvest.oai.items import read_item
from harvest.oai.xml import parse_element
from harvest.quality.cleaners import cleaner_for
from harvest.records import Edit, write_records
from sp_portal.samples.provider import OAI_DC, dublin_core


def make_repository(slug="sample", **fields):
    fields = {"name": slug.title(), "base_url": f"http://{slug}.invalid/oai"} | fields
    repository = Repository.objects.create(slug=slug, **fields)
    repository.stores.create(prefix="oai_dc", namespace=OAI_DC, is_primary=True)
    return repository


def store_xml(store, metadata, datestamp="2026-01-01T00:00:00Z"):
    """Stores {OAI identifier: metadata XML} as a harvest would, and returns the records in that order."""
    items = [
        read_item(
            parse_element(
                f'<record xmlns="http://www.openarchives.org/OAI/2.0/"><header><identifier>{escape(identifier)}'
                f"</identifier><datestamp>{datestamp}</datestamp></header><metadata>{xml}</metadata></record>".encode()
            )
        )
        for identifier, xml in metadata.items()
    ]
    prepared = intake.prepare(store, items, cleaner_for(store.repository))
    assert not prepared.failures
    with transaction.atomic():
        prepared.write()
    found = {record.oai_identifier: record for record in store.repository.records.filter(oai_identifier__in=metadata)}
    return [found[identifier] for identifier in metadata]


def make_record(repository, oai_identifier=None, **dublin_core_fields):
    oai_identifier = oai_identifier or f"oai:{repository.slug}:{repository.records.count() + 1}"
    return store_xml(repository.primary_store, {oai_identifier: dublin_core(**dublin_core_fields)})[0]


def delete_record(record):
    record.originals.update(is_deleted=True)
    edit = Edit(record.public_id, record.oai_identifier, Record.Status.DELETED.value)
    write_records(record.repository, [edit], Change.Cause.ANNOUNCED)


def run_job(job):
    """Runs a job's slices on this thread, so that it works inside a test's transaction."""
    worker = Worker.objects.create(role=Worker.Role.RUNNER, host="tests", pid=1)
    while (job := Job.objects.get(pk=job.pk)).is_open:
        lease = claim(job, worker)
        outcome = import_string(KINDS[job.kind].handler)(lease)
        lease.finish(outcome) if outcome else lease.release()
    worker.delete()
    return job
