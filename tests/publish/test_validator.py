"""Our own validator judges our endpoint."""

import pytest

from harvest.harvesting.clients import client_for
from harvest.metadata.guidelines import PROFILES
from harvest.metadata.guidelines.checks import ERROR
from harvest.metadata.guidelines.records import check_record
from harvest.models import Repository
from harvest.quality.endpoint import ENDPOINT_CHECKS
from harvest.quality.probing import Probe
from publish.oai import lists
from sp_portal.samples.provider import dublin_core
from tests.factories import delete_record, make_record, store_xml
from tests.publish.helpers import RICH


def test_the_validator_finds_no_fault_with_our_behaviour(live_server, repository):
    xml = dublin_core(title="Rivers", language="en")
    records = store_xml(repository.primary_store, {f"oai:a:{number}": xml for number in range(lists.PAGE_SIZE + 1)})
    delete_record(records[0])
    with client_for(Repository(base_url=f"{live_server.url}/oai", is_private=True)) as client:
        for name, checks in ENDPOINT_CHECKS.items():
            probe = Probe(client, PROFILES[name])
            verdicts = {check.name: probe.verdict(check) for check in checks}
            # Tokens that never expire have no lifetime to check.
            assert {rule: verdict for rule, verdict in verdicts.items() if verdict is not True} == {
                "token-lifetime": None
            }


@pytest.mark.parametrize("name", PROFILES)
def test_a_complete_record_meets_each_guideline(oai, repository, name):
    record = make_record(repository, **RICH | {"rights": ["openAccess", *RICH["rights"][1:]], "date": "2020"})
    verdicts = check_record(name, oai.get(record, PROFILES[name].prefix).metadata)
    assert [check.name for check, verdict in verdicts if check.level == ERROR and verdict not in (True, None)] == []
