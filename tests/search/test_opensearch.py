"""What is particular to OpenSearch. All other search tests run on it too, under .ci/with-opensearch."""

import socket
import ssl
import string
import time
from base64 import b64encode
from contextlib import closing

import pytest
import trustme
from django.core import checks
from django.urls import reverse
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from harvest.models import Change, LogHead
from search import indexer
from search.index import status
from search.index.engine import EngineError, Progress, engine
from search.index.opensearch import indices, reader
from search.index.opensearch.address import BadAddress, parse_address
from search.index.opensearch.client import client
from search.index.reader import IndexUnavailable, snapshot
from search.index.writer import request_generation
from search.indexer import IndexingFailed, catch_up, rebuild
from search.query.tree import EVERYTHING, Word
from sp_portal.samples.provider import SampleRepository
from sp_portal.samples.server import Reply, SampleServer
from tests.installation import eventually
from tests.search.engines import only_opensearch
from tests.search.helpers import add, add_many, find, titles

pytestmark = pytest.mark.django_db


@pytest.fixture
def silent_node():
    """An address of ours at which nothing listens."""
    with closing(socket.socket()) as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def host_checks():
    return checks.run_checks(tags=["hosts"], databases=["default"])


def test_an_address_names_nodes_index_and_options():
    address = parse_address("https://me:p%40ss@a.example:9200,[::1]:9201/books?shards=4&replicas=2&ca=/ca.pem")
    assert address.nodes == ("https://a.example:9200", "https://[::1]:9201")
    assert (address.credentials, address.name, address.shards, address.replicas) == ("me:p@ss", "books", 4, 2)


@pytest.mark.parametrize(
    ("url", "fault"),
    [
        ("search.example:9200", "must begin with http"),
        ("http://me:a/b@search.example", "%2F"),
        ("http://search.example:port", "host:port"),
        ("http://search.example/*", "index name"),
        ("http://search.example?shard=2", "only the options"),
        ("http://search.example?shards=0", "1 to 999 shards"),
    ],
)
def test_a_bad_address_is_refused_with_its_fault(url, fault, settings):
    settings.SEARCH_URL = url
    [error] = host_checks()
    assert (error.id, fault in error.msg) == ("sp_portal.E001", True)


@given(st.text("/?#@:,[]%& a1"), st.text("/?#@:,[]%& a1"))
def test_no_password_shows_in_an_address_or_its_refusal(before, after):
    try:
        address = parse_address(f"https://me:{before}hunter2{after}@search.example:9200")
    except BadAddress as error:
        address = error
    assert "hunter2" not in f"{address} {address!r}"


def test_a_refused_password_is_sent_in_a_header_and_shown_nowhere(server, settings, admin_client, caplog):
    asked = []
    server.answer = lambda request: asked.append(request) or Reply(b'{"error": {"reason": "me:hunter2"}}', 401)
    settings.SEARCH_URL = server.url.replace("//", "//me:hunter2@")
    add("Tide")
    page = admin_client.get(reverse("admin:search_index")).text
    assert "check the user, password and rights" in page
    assert "hunter2" not in page + admin_client.get("/search").text + caplog.text + str(host_checks())
    assert asked[0].headers["Authorization"] == f"Basic {b64encode(b'me:hunter2').decode()}"


def test_with_the_engine_down_readers_are_told_and_records_still_open(silent_node, settings, client, monkeypatch):
    settings.SEARCH_URL = f"http://{silent_node}"
    monkeypatch.setattr(indexer, "RETRY_SECONDS", 0)
    record = add("Tide")
    for url in ("/search?q=tide", "/api/v1/search?q=tide"):
        response = client.get(url)
        assert (response.status_code, "not answering" in response.text) == (503, True)
    for url in ("/", f"/records/{record.public_id}", "/api/v1/records", "/oai?verb=Identify"):
        assert client.get(url).status_code == 200
    assert [message.id for message in host_checks()] == ["sp_portal.W001"]
    with pytest.raises(IndexingFailed, match="does not answer"):
        catch_up()


def test_an_engine_that_hangs_does_not_keep_every_reader_waiting(server, settings, monkeypatch):
    asked = []
    server.answer = lambda request: asked.append(request) or time.sleep(1) or Reply(b"{}")
    settings.SEARCH_URL = server.url
    monkeypatch.setattr(indices, "LOOK_SECONDS", 0.2)
    monkeypatch.setattr(reader, "LONG_WAIT_SECONDS", 0.1)
    monkeypatch.setattr(reader._Outage, "rests_until", 0)
    for _ in range(3):
        with pytest.raises(IndexUnavailable, match="not answering"):
            snapshot()
    assert eventually(lambda: len(asked)) == 1


def test_a_certificate_must_come_from_the_authority_that_is_named(settings, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    server = SampleServer(SampleRepository())
    server.socket, server.answer = context.wrap_socket(server.socket, server_side=True), lambda _: Reply(b"{}")
    with server:
        settings.SEARCH_URL = server.url.replace("http", "https")
        assert "certificate verify failed" in status.read().problem
        settings.SEARCH_URL += f"?ca={tmp_path}/ca.pem"
        assert status.read().problem == ""


@pytest.mark.slow
def test_the_embedded_engine_imports_nothing_of_opensearch(portal):
    portal.environment["SEARCH_URL"] = ""
    code = "import sys; from search import indexer, service; indexer.catch_up(); service.snapshot()\n"
    assert portal.evaluate(code + "print(sum('opensearch' in name for name in sys.modules))") == 0


@only_opensearch
def test_a_node_that_is_down_is_passed_over(silent_node, settings):
    settings.SEARCH_URL = settings.SEARCH_URL.replace("//", f"//{silent_node},")
    add("Tide")
    catch_up()
    assert titles("tide") == ["Tide"]


@only_opensearch
def test_a_deposed_indexer_cannot_undo_newer_writes():
    record = add("Old", key="one")
    catch_up()
    deposed = engine().open_writer(engine().read_progress().generation, is_new=False)
    add("New", key="one")
    catch_up()
    deposed.write([record.pk], [{"id": record.pk, "title": ["Old"]}], position=record.last_change)
    deposed.write([record.pk], [], position=record.last_change)
    deposed.commit()
    assert (find("old").total, find("new").total) == (0, 1)


@only_opensearch
def test_a_late_write_does_not_bring_a_discarded_generation_back():
    writer = engine().open_writer(generation := request_generation(), is_new=True)
    engine().discard(generation)
    with pytest.raises(EngineError):
        writer.write([], [{"id": 1, "title": ["Late"]}], 1)
    with pytest.raises(EngineError):
        writer.write([1], [], 1)
    assert engine().generations() == []


@only_opensearch
def test_another_portals_index_is_refused_and_left_alone(settings, monkeypatch):
    monkeypatch.setattr(indexer, "RETRY_SECONDS", 0)
    add("Theirs")
    catch_up()
    theirs = engine().generations()
    settings.SECRET_KEY = "a new key alone does not make it another portal"
    assert host_checks() == []
    Change.objects.all().delete()
    LogHead.objects.update(number=0)
    assert [error.id for error in host_checks()] == ["sp_portal.E002"]
    with pytest.raises(IndexingFailed, match="another portal"):
        catch_up()
    assert engine().generations() == theirs


@only_opensearch
def test_facet_counts_are_exact_across_shards(settings):
    settings.SEARCH_URL += "?shards=3"
    add_many([{"subjects": [f"s{n}" for n in range(200) if (n * 7 + row) % (row % 5 + 2)]} for row in range(30)])
    catch_up()
    assert all(count == find(subject=value).total for value, count in find().facets["subject"])


@only_opensearch
@pytest.mark.parametrize(
    "q", [" ".join(f"a{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(200)), "图书馆学" * 50]
)
def test_a_query_at_the_limit_stays_within_the_engines(q):
    add("Long", abstract=q)
    catch_up()
    assert titles(q) == ["Long"]


@only_opensearch
def test_no_character_of_a_beginning_is_read_as_a_pattern():
    starts = [*(f"{sign}x" for sign in string.punctuation), "\\d", "😀", "Ж", "é" * 300]
    add_many([{"subjects": [start]} for start in starts])
    catch_up()
    assert [snapshot().values(EVERYTHING, "subject", start, 5) for start in starts] == [[(s, 1)] for s in starts]


@only_opensearch
def test_a_word_longer_than_lucene_takes_does_not_cost_the_record():
    add("Tide", abstract="ж" * 19_000)
    catch_up()
    assert titles("tide") == ["Tide"]


@only_opensearch
def test_an_index_that_has_lost_a_shard_is_given_up_only_when_a_rebuild_is_asked_for():
    add("Tide")
    name = indices.index_name(generation := request_generation())
    engine().discard(generation)
    nowhere = {"settings": {"routing.allocation.require._name": "a node that is gone"}}
    client().send("PUT", f"{name}?wait_for_active_shards=0", nowhere)
    engine().write_progress(Progress(generation))
    engine().serve(generation)
    assert (status.is_intact(), engine().damage(generation, is_thorough=False)) == (False, "")
    rebuild()
    assert (status.is_intact(), titles("tide")) == (True, ["Tide"])


@only_opensearch
def test_highlights_know_the_forms_of_a_word():
    add("Tide")
    catch_up()
    assert snapshot().forms(Word("organized")) >= {"organize", "organizing", "organization", "organizations"}
    assert snapshot().forms(Word("survey")) >= {"surveys", "surveyed"}


WORDS = ["study", "studies", "Müller", "muller", "run", "running", "图书", "书馆", "المكتبة", "a.b", "x-ray", "co2"]
TEXTS = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(" ".join)
OPERANDS = st.builds(
    str.format, st.sampled_from(["{}", '"{}"', "{}*", '"{}*"', "title:({})", "author:{}", "NOT {}", "OR {}"]), TEXTS
)


@only_opensearch
def test_both_engines_find_the_same_records_and_counts(settings):
    pairs = [(f"{one} {two}", WORDS[(3 * n + m) % 12]) for n, one in enumerate(WORDS) for m, two in enumerate(WORDS)]
    add_many([{"title": a, "creators": [b], "year": 1900 + n % 70} for n, (a, b) in enumerate(pairs[::2])])
    add_many([{"abstract": a, "subjects": [b]} for a, b in pairs[1::2]], "other")
    engines = [settings.SEARCH_URL, ""]
    for settings.SEARCH_URL in engines:
        catch_up()

    @hypothesis_settings(max_examples=60)
    @given(st.lists(OPERANDS, min_size=1, max_size=3).map(" ".join))
    def check(q):
        answers = []
        for settings.SEARCH_URL in engines:
            results = find(q, sort="id", size=100)
            answers.append((results.total, results.records, results.facets["year"], results.facets["repository"]))
        assert answers[0] == answers[1]

    check()
