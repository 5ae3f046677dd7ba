"""Each host is a `serve` with a data folder of its own. They share only PostgreSQL, OpenSearch and the secret key."""

import itertools
import json
import secrets
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, contextmanager, suppress

import pytest
import urllib3

from sp_portal.samples.provider import SampleRepository
from sp_portal.samples.server import SampleServer
from tests.harvest.source import LONG_AGO, Source, is_list, offset
from tests.installation import Installation, connect, eventually, kill
from tests.servers import HAS_OPENSEARCH, own_opensearch, own_postgres

pytestmark = [pytest.mark.slow, pytest.mark.machines, pytest.mark.skipif(not HAS_OPENSEARCH, reason="needs OpenSearch")]

REPOSITORIES, PAGES, PAGE = 100, 4, 5
RECORDS = REPOSITORIES * PAGES * PAGE
FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.{}"
# One-minute windows, and more ticks than one, so that both clusters try to close each.
SETUP = """
from datetime import timedelta
from django_q.models import Schedule
from harvest.scheduling.models import Options
Options(window=timedelta(minutes=1)).save()
for _ in range(5):
    Schedule.objects.create(func="harvest.scheduling.tasks.tick", schedule_type="I", minutes=1)
"""
HARVEST = """
from harvest.harvesting.requests import request_harvest
for repository in Repository.objects.all():
    request_harvest(repository)
"""


class Portal:
    def __init__(self, stack, folder):
        self.stack, self.folder = stack, folder
        self.database, self.engine = stack.enter_context(own_postgres()), stack.enter_context(own_opensearch())
        self.shared = {
            "DATABASE_URL": self.database.url,
            "SEARCH_URL": self.engine.url.replace("//", "//portal:hunter2@") + "?shards=2",
            "SP_PORTAL_SECRET_KEY": secrets.token_urlsafe(50),
        }
        self.log = stack.enter_context((folder / "all.log").open("w"))

    def host(self, name):
        host = Installation(self.folder / name)
        host.environment |= self.shared
        self.stack.callback(lambda: kill(host.processes()))
        return host

    def web_server(self, name):
        (host := self.host(name)).serve("serve", "--only=web", "--only=indexer", "--web-workers=2", stderr=self.log)
        return host

    def cluster(self, name):
        (host := self.host(name)).start("serve", "--only=workers", stdout=self.log, stderr=self.log)
        return host

    def rows(self, query):
        with closing(connect(self.database.url)) as connection, connection.cursor() as cursor:
            cursor.execute(query)
            return cursor.fetchall()

    def number(self, query):
        return self.rows(f"SELECT {query}")[0][0]

    def wait_for(self, query, value, seconds=150):
        with suppress(AssertionError):
            eventually(lambda: self.number(query) == value, seconds, pause=0.5)
        assert self.number(query) == value, query


def gated_sources(stack, gates):
    """Each page is held back until its gate opens."""

    def waits(request, _):
        if is_list(request):
            gates[offset(request) // PAGE].wait(170)

    sources = []
    for _ in range(REPOSITORIES):
        sources.append(source := Source(SampleServer(SampleRepository(page_size=PAGE))))
        threading.Thread(target=source.server.serve_forever, args=(None,), daemon=True).start()  # no idle polling
        stack.callback(source.server.server_close)
        for number in range(PAGES * PAGE):
            source.put(number, f"Tide {secrets.token_hex(8)}", at=LONG_AGO)
        source.misbehave(waits)
    return sources


def get(host, path, reader=0):
    headers = {"User-Agent": FIREFOX.format(reader)}
    return urllib3.request("GET", host.url + path, headers=headers, retries=False, timeout=60)


@contextmanager
def readers(hosts, path):
    """New readers open a page on each host in turn. Yields the counts of their statuses."""
    statuses, stop = Counter(), threading.Event()

    def read():
        for reader, host in enumerate(itertools.cycle(hosts)):
            if stop.wait(0.25):
                return
            statuses[get(host, path, reader).status] += 1

    (thread := threading.Thread(target=read)).start()
    try:
        yield statuses
    finally:
        stop.set()
        thread.join()


def found(host):
    reply = get(host, "/api/v1/search?q=tide&size=0")
    return reply.json()["total"] if reply.status == 200 else None


def test_nothing_is_lost_or_doubled_while_a_cluster_dies_and_both_servers_restart(tmp_path):
    with ExitStack() as stack:
        portal, gates = Portal(stack, tmp_path), [threading.Event() for _ in range(PAGES)]
        sources = gated_sources(stack, gates)
        stack.callback(lambda: [gate.set() for gate in gates])
        console = portal.host("console")
        console.evaluate(SETUP)
        doomed, _ = portal.cluster("doomed"), portal.cluster("survivor")
        webs = [portal.web_server("web1"), portal.web_server("web2")]
        portal.wait_for("count(*) FROM harvest_worker WHERE role = 'runner'", 2)
        (tmp_path / "list.csv").write_text("\n".join(["base_url", *(source.server.url for source in sources)]))
        console.run("import_repositories", str(tmp_path / "list.csv"))
        console.evaluate(HARVEST)
        gates[0].set()
        portal.wait_for("count(*) FROM harvest_record", REPOSITORIES * PAGE)
        assert eventually(lambda: all(found(web) == REPOSITORIES * PAGE for web in webs))
        record = f"/records/{portal.number('min(public_id) FROM harvest_record')}"

        with readers(webs, record) as statuses:
            assert portal.number("count(DISTINCT worker_id) FROM harvest_job WHERE status = 'ongoing'") == 2
            kill(doomed.processes())
            portal.cluster("replacement")

            portal.engine.stop()
            stored = portal.number("count(*) FROM harvest_record")
            gates[1].set()
            assert eventually(lambda: portal.number("count(*) FROM harvest_record") >= stored + 10 * PAGE)
            for web in webs:
                page, reply = get(web, "/search?q=tide"), get(web, "/api/v1/search?q=tide")
                assert (page.status, reply.status, reply.headers["Retry-After"]) == (503, 503, "10")
                assert b"not answering" in page.data and "not answering" in json.dumps(reply.json())
            assert set(statuses) == {200}
            portal.engine.start()
            assert eventually(lambda: found(webs[0]) == portal.number("count(*) FROM harvest_record"))

            gates[2].set()
            time.sleep(0.2)  # so that pages are being written
            portal.database.stop()
            gates[3].set()
            time.sleep(2)
            portal.database.start()

            portal.wait_for("count(*) FROM harvest_job WHERE kind IN ('harvest', 'sweep') AND status = 'done'", 100)
            assert eventually(lambda: portal.number("count(*) FROM scheduling_window") >= 2, pause=0.5)

        assert eventually(lambda: [found(web) for web in webs] == [RECORDS] * 2)
        assert portal.number("count(*) FROM harvest_record WHERE status = 'live'") == RECORDS
        assert portal.number("count(*) FROM harvest_change WHERE cause = 'harvest'") == RECORDS
        assert portal.rows("SELECT DISTINCT record_count, failures FROM harvest_repository") == [(PAGES * PAGE, 0)]

        jobs = portal.rows(
            "SELECT base_url, outcome, added, slices FROM harvest_job JOIN harvest_repository r"
            " ON r.id = repository_id WHERE kind IN ('harvest', 'sweep')"
        )
        assert sorted(job[:3] for job in jobs) == sorted((s.server.url, "complete", PAGES * PAGE) for s in sources)
        slices = {job[0]: job[3] for job in jobs}
        for source in sources:  # only what was under way when a slice ended is asked for again
            asked = Counter(offset(request) for request in source.requests if is_list(request))
            assert (asked[0], len(asked)) == (1, PAGES) and max(asked.values()) <= slices[source.server.url]

        windows = portal.rows("SELECT started_at, ended_at FROM scheduling_window ORDER BY id")
        assert all(start < end for start, end in windows)
        assert all(one[1] == following[0] for one, following in itertools.pairwise(windows))

        waiting = "(SELECT coalesce(sum(count), 0) FROM access_log_tally)"
        collected = (
            "(SELECT sum(new_visits) FROM scheduling_plan) + (SELECT sum(new_visits) FROM scheduling_adjustment)"
        )
        assert statuses[200] > 50
        portal.wait_for(f"{waiting} + {collected}", statuses[200], 20)
        portal.wait_for(f"{waiting} + (SELECT sum(count) FROM access_log_usage)", statuses[200], 20)

        # A rebuild is asked for on a host that is not the indexer, and no reader notices it.
        with readers(webs, "/api/v1/search?q=tide&size=0") as statuses:
            assert f"from {RECORDS:,} records" in console.run("reindex").stdout
        assert (set(statuses), found(webs[1])) == ({200}, RECORDS)
        log = (tmp_path / "all.log").read_text()
        assert "hunter2" not in log
        assert "Failed 'harvest.jobs.tasks.run_jobs'" not in log
