import random
from collections import defaultdict
from itertools import combinations
from unittest.mock import patch

import pytest
from django.db import DatabaseError, transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from harvest.models import LogHead, Record
from search import feed
from search.indexer import Candidate, catch_up
from search.works import decisions, grouping, regrouping
from search.works.directory import Directory
from search.works.keys import keys_of
from search.works.models import Copy, Decision, KeyPage, Progress
from search.works.rules import CROWD, Profile, connected, match, works_among
from tests.factories import delete_record
from tests.search.helpers import add, add_many, find

pytestmark = pytest.mark.django_db

TITLE = "Bleaching of coral reefs in the northern Red Sea"
PAPER = {"title": TITLE, "creators": ["Okafor, Ben"], "year": 2020}
SMALL_CROWD = 4


class Index:
    """Applies batches as an engine would."""

    def __init__(self):
        self.documents, self.position = {}, 0

    def read(self, batches=10_000):
        while batches and self.position < (head := LogHead.current()):
            batch = feed.next_batch(self.position, self.position, head)
            for outdated in batch.outdated:
                self.documents.pop(outdated, None)
            for document in batch.documents:
                assert document["id"] not in self.documents
                self.documents[document["id"]] = document
            self.position, batches = batch.position, batches - 1

    def works(self):
        return {frozenset(map(int, each.get("copy", [pk]))) for pk, each in self.documents.items()}


def stored_works():
    works = defaultdict(set)
    for record, work in Record.objects.live().values_list("pk", "as_copy__work"):
        work = work or record
        works[work].add(record)
    assert all(work == min(copies) for work, copies in works.items())
    return set(map(frozenset, works.values()))


def works_from_scratch():
    """By comparing all pairs, with no memory of how the records came."""
    live, holders = list(Record.objects.live()), defaultdict(set)
    for record in live:
        for key in keys_of(record.description):
            holders[key].add(record.pk)
    split = set(Decision.objects.filter(is_split=True).values_list("pk", flat=True))
    profiles = {each.pk: Profile(each.description, each.repository_id) for each in live if each.pk not in split}
    matches = {
        (a, b): how
        for a, b in combinations(sorted(profiles), 2)
        if any({a, b} <= block and len(block) <= SMALL_CROWD for block in holders.values())
        and (how := match(profiles[b], profiles[a]))
    }
    joints = defaultdict(set)
    for decision in Decision.objects.filter(record__in=live).exclude(joint=None):
        joints[decision.joint].add(decision.pk)
    alone = ([each.pk] for each in live)
    return set(map(frozenset, connected([*works_among(profiles, matches), *joints.values(), *alone])))


def some_description(chance):
    return {
        "title": chance.choice([TITLE, TITLE, f"{TITLE}: a survey", f"{TITLE} II", "Editorial", "Soils of Sinai"]),
        "creators": chance.choice([["Okafor, Ben"], ["B. Okafor", "Rui Silva"], ["Silva, Rui"], []]),
        "year": chance.choice([2020, 2020, 2020, 2021]),
        "doi": chance.choice([None, None, "10.1/a", "10.1/a", "10.1/b"]),
        "abstract": chance.choice([None, "Reefs bleach. " * 20]),
    }


@pytest.mark.slow
@settings(max_examples=40)
@given(st.integers(0, 2**32))
def test_any_history_ends_in_the_works_that_its_last_state_has_from_scratch(seed):
    chance = random.Random(seed)
    with pytest.MonkeyPatch.context() as patch, transaction.atomic():
        patch.setattr(feed, "BATCH", chance.choice([1, 3, 50]))
        for module in (grouping, regrouping):
            patch.setattr(module, "CROWD", SMALL_CROWD)
        serving, lagging = Index(), Index()
        for _ in range(40):
            live, luck = list(Record.objects.live().order_by("pk")), chance.random()
            if luck < 0.65 or len(live) < 2:
                add_many([some_description(chance)], chance.choice("abcd"), [chance.choice("xyz")])
            elif luck < 0.85:
                delete_record(chance.choice(live))
            elif luck < 0.9:
                decisions.join(*chance.sample(live, 2))
            elif luck < 0.97:
                chance.choice([decisions.split, decisions.forget])(chance.choice(live))
            else:  # the indexer moves to another process, or its rules change
                chance.choice([grouping._remembered.clear, Progress.objects.all().delete])()
            chance.choice([serving, serving, lagging]).read(chance.randrange(4))
        add("The last change")
        serving.read()
        lagging.read()
        assert stored_works() == works_from_scratch() == serving.works()
        assert lagging.documents == serving.documents
        transaction.set_rollback(True)


@settings(max_examples=8)
@given(st.integers(0, 2**32))
def test_the_order_of_arrival_does_not_matter(seed):
    chance, outcomes = random.Random(seed), set()
    records = [([some_description(chance)], chance.choice("abcde"), [str(number)]) for number in range(10)]
    for _ in range(3):
        with transaction.atomic():
            index = Index()
            for record in chance.sample(records, len(records)):
                add_many(*record)
                index.read(chance.randrange(2))
            index.read()
            names = dict(Record.objects.values_list("pk", "public_id"))
            outcomes.add(frozenset(frozenset(map(names.get, work)) for work in index.works()))
            transaction.set_rollback(True)
    assert len(outcomes) == 1


@given(st.lists(st.dictionaries(st.integers(1, 9), st.lists(st.integers(2**64 - 6, 2**64 - 1), unique=True))))
def test_the_directory_and_its_saved_pages_hold_each_records_latest_keys(batches):
    directory, pages, expected = Directory(), [], {}
    for batch in batches:
        pages.append(directory.replace(directory.keys_of(batch), batch))
        expected |= batch
    with patch("search.works.directory.PAIRS_A_PAGE", 4):
        loaded = Directory(reversed(pages)), Directory(directory.pages())
    for each in (directory, Directory(reversed(pages)), *loaded):
        held = {(pk, key) for key, pks in each.holders(range(2**64 - 6, 2**64), 99).items() for pk in pks}
        assert held == {(pk, key) for pk, keys in each.keys_of(range(10)).items() for key in keys}
        assert held == {(pk, key) for pk, keys in expected.items() for key in keys}


def test_a_crowd_is_never_compared(monkeypatch):
    compared = []
    monkeypatch.setattr(regrouping, "match", lambda *pair: compared.append(pair))
    add_many([PAPER | {"title": "Editorial", "doi": "10.1/volume"}] * (20 * CROWD))
    catch_up()
    assert (find().total, compared, Copy.objects.count()) == (20 * CROWD, [], 0)


def test_copies_are_found_although_their_doi_is_on_a_whole_volume():
    add_many([PAPER | {"title": f"Chapter {number} of many", "doi": "10.1/volume"} for number in range(2 * CROWD)])
    add(slug="other", **PAPER | {"title": "Chapter 7 of many", "doi": "10.1/volume"})
    catch_up()
    assert find().total == 2 * CROWD


def test_a_batch_that_fails_to_be_saved_is_grouped_again(monkeypatch):
    index = Index()
    first = add(slug="north", **PAPER)
    index.read()
    second = add(slug="south", **PAPER)
    with monkeypatch.context() as patch, pytest.raises(DatabaseError):
        patch.setattr(grouping, "update", lambda *arguments, **where: 0)
        index.read()
    index.read()
    assert index.works() == {frozenset([first.pk, second.pk])}


def test_pages_of_outdated_keys_are_rewritten_as_one():
    index = Index()
    for year in range(2015, 2021):
        add(slug="north", key="one", **PAPER | {"year": year})
        index.read()
    grouping._remembered.clear()
    add(slug="south", **PAPER)
    index.read()
    assert (KeyPage.objects.count(), len(index.works())) == (2, 1)


def test_an_indexer_that_serves_has_the_keys_before_the_first_change_comes():
    add(**PAPER)
    catch_up()
    grouping._remembered.clear()

    with Candidate() as indexer:
        indexer.step()
        add(**PAPER, slug="other")
        with patch.object(grouping, "_load", side_effect=AssertionError):
            indexer.step()

    assert Copy.objects.count() == 2
