import pytest

from harvest import intake
from harvest.metadata.description import Description
from harvest.metadata.rules import Rule, RuleBook
from harvest.oai.items import Item
from harvest.oai.xml import parse_element
from sp_portal.samples.provider import dublin_core
from tests.factories import make_repository

pytestmark = pytest.mark.django_db


def prepare(cleaner, *titles):
    items = [Item(title, "2026-01-01", [], False, parse_element(dublin_core(title=title).encode())) for title in titles]
    return intake.prepare(make_repository().primary_store, items, cleaner)


def titles_by_identifier(prepared):
    return {edit.oai_identifier: edit.encoded and Description.decode(edit.encoded).title for edit in prepared.edits}


def test_a_record_that_trips_the_cleaning_does_not_cost_its_page():
    def cleaner(roots):
        if any(root[0].text == "Two" for root in roots):
            raise OverflowError
        return RuleBook()(roots)

    prepared = prepare(cleaner, "One", "Two", "Three")
    assert prepared.failures == {"Two": "Cleaning failed: OverflowError()"}
    assert titles_by_identifier(prepared) == {"One": "One", "Three": "Three"}
    assert [row[0] for row in prepared.originals] == [edit.public_id for edit in prepared.edits]


def test_a_description_that_cannot_be_stored_does_not_cost_its_page():
    def cleaner(roots):
        return [Description(title=root[0].text.replace("w", "\ud800")) for root in roots]

    prepared = prepare(cleaner, "One", "Two")
    assert list(prepared.failures) == ["Two"]
    assert titles_by_identifier(prepared) == {"One": "One"}


def test_records_after_a_dropped_one_keep_their_own_descriptions():
    prepared = prepare(RuleBook([Rule("drop", "title", "Two")]), "One", "Two", "Three")
    assert titles_by_identifier(prepared) == {"One": "One", "Two": b"", "Three": "Three"}
