from datetime import UTC, datetime
from urllib.parse import urlencode

import pytest
from lxml import etree

from harvest.oai.items import HEADER, OAI, read_item
from publish.models import Identity
from publish.oai import clock, lists
from tests.factories import make_repository


class Harvester:
    def __init__(self, client):
        self.client = client

    def raw(self, query):
        response = self.client.get(f"/oai?{query}")
        assert (response.status_code, response["Content-Type"]) == (200, "text/xml; charset=UTF-8")
        return etree.fromstring(response.content)

    def ask(self, verb, **arguments):
        return self.raw(urlencode({"verb": verb} | {name.rstrip("_"): value for name, value in arguments.items()}))

    def error(self, verb, **arguments):
        return self.ask(verb, **arguments).find(f"{OAI}error").get("code")

    def pages(self, verb="ListRecords", **arguments):
        page = self.ask(verb, **{"metadataPrefix": "oai_dc"} | arguments)
        yield page
        while token := page.findtext(f".//{OAI}resumptionToken"):
            yield (page := self.ask(verb, resumptionToken=token))

    def headers(self, **arguments):
        return [read_item(header) for page in self.pages(**arguments) for header in page.iter(HEADER)]

    def ids(self, **arguments):
        return [header.identifier.rpartition(":")[2] for header in self.headers(**arguments)]

    def identifier(self, record):
        return Identity.objects.get().prefix + record.public_id

    def get(self, record, prefix="oai_dc"):
        return read_item(self.ask("GetRecord", identifier=self.identifier(record), metadataPrefix=prefix)[2][0])


@pytest.fixture
def oai(client, db, monkeypatch):
    monkeypatch.setattr(lists, "PAGE_SIZE", 3)
    monkeypatch.setattr(clock, "_free_at", datetime.min.replace(tzinfo=UTC))
    return Harvester(client)


@pytest.fixture
def repository(db):
    return make_repository()
