import gzip

import pytest
from django.contrib.auth.models import User

from harvest.models import Record
from harvest.quality.takedowns import take_down
from search.indexer import catch_up
from tests.sp_portal.routes.conftest import MARK
from tests.sp_portal.routes.table import TABLE


def shows_it(client, address):
    response = client.get(address)
    assert response.status_code < 500 and response.status_code != 429, address
    body = response.getvalue()
    if response.get("Content-Type") == "application/gzip":
        body = gzip.decompress(body)
    return MARK in f"{response.headers} {body.decode(errors='replace')}".lower()


@pytest.mark.parametrize("erase", [False, True])
def test_a_record_that_is_taken_down_leaves_every_route_of_a_reader_at_once(client, world, erase):
    client.force_login(User.objects.get(username="reader"))
    showing = [row.address.format(**world) for row in TABLE if row.shows_record]
    assert [address for address in showing if not shows_it(client, address)] == []

    take_down(Record.objects.get(public_id=world["record"]), "Court order", erase=erase)
    everything = [row.address.format(**world) for row in TABLE if "reader" in row.get]
    assert [address for address in everything if shows_it(client, address)] == [], "before the indexer has seen it"
    catch_up()
    assert [address for address in everything if shows_it(client, address)] == []
