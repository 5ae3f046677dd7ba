"""This portal, on a live server, is harvested by another that runs as commands with a database of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from lxml import etree
from msgspec import structs

from harvest.export import record_json
from harvest.intake import edits_from_originals
from harvest.metadata import describe
from harvest.models import Change, Record
from harvest.records import write_records
from publish.fields import PUBLIC_FIELDS
from publish.oai import lists
from tests.factories import delete_record, make_record
from tests.publish.helpers import RICH, make_records

MANAGE = Path(__file__).parents[2] / "manage.py"
LIST_RECORDS = (
    "from django.test import Client;"
    "print(Client(SERVER_NAME='localhost').get('/oai?verb=ListRecords&metadataPrefix=oai_dc').text)"
)


def described(record):
    return {field.name: record[field.name] for field in PUBLIC_FIELDS}


@pytest.mark.slow
@pytest.mark.parametrize("prefix", ["oai_dc", "sp_record"])
def test_a_portal_that_harvests_ours_ends_equal_with_nested_provenance(
    live_server, oai, repository, tmp_path, monkeypatch, prefix
):
    environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    environment["SP_PORTAL_HOME"] = str(tmp_path / "downstream")

    def downstream(*command):
        result = subprocess.run([sys.executable, MANAGE, *command], env=environment, capture_output=True)
        assert result.returncode == 0, result.stderr.decode()
        return result.stdout

    def harvest_and_compare():
        downstream("harvest", "upstream")
        theirs = map(json.loads, downstream("export_records").splitlines())
        ours = {oai.identifier(record): described(record_json(record)) for record in Record.objects.live()}
        assert {record["oai_identifier"]: described(record) for record in theirs} == ours
        return ours

    monkeypatch.setattr(lists, "PAGE_SIZE", 4)
    rich = make_record(repository, **RICH)
    edited, deleted, *_ = make_records(repository, 10, language="de", type="Dissertation", date="3 May 1999")
    downstream("add_repository", f"{live_server.url}/oai", "--slug", "upstream", "--format", prefix)
    assert len(harvest_and_compare()) == 11

    make_record(repository, edited.oai_identifier, title="Edited", language="fr")
    make_record(repository, title="Added", language="fr")
    delete_record(deleted)
    assert oai.identifier(deleted) not in harvest_and_compare()

    ids = list(Record.objects.values_list("id", flat=True))
    edits = edits_from_originals(
        repository, ids, lambda roots: [structs.replace(describe(root), publisher="New rule") for root in roots]
    )
    write_records(repository, edits, Change.Cause.CLEANING)
    assert {record["publisher"] for record in harvest_and_compare().values()} == {"New rule"}

    republished = etree.fromstring(downstream("shell", "-v0", "-c", LIST_RECORDS))
    chains = [
        [
            (origin.findtext("{*}baseURL"), origin.findtext("{*}identifier"))
            for origin in about.iter("{*}originDescription")
        ]
        for about in republished.iter("{*}about")
    ]
    assert [(f"{live_server.url}/oai", oai.identifier(rich)), (repository.base_url, rich.oai_identifier)] in chains
    assert [len(chain) for chain in chains] == [2] * 11
