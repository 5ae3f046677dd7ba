"""How long the digests of many saved searches take, and what search feels of it.

    python -m benchmarks.digests CORPUS [--copies 10] [--searches 10000] [--limit N] [--home FOLDER]

The readers are simulated: each has one saved search, of one to three words from a random title, so that as many
messages as can be are sent. `serve` sends them to an SMTP server on loopback, while one client asks for results pages.
It fails unless exactly those whose search has a new work get a message, once, within ten minutes.
"""

import argparse
import multiprocessing
import os
import socket
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, count, islice
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import django
from aiosmtpd.controller import Controller

from benchmarks.providers import Workload
from benchmarks.published import scratch_home, serving
from benchmarks.searching import QUERIES, getter, queries
from benchmarks.table import LARGE_REPOSITORIES, fill
from benchmarks.timing import Latency, latency, seconds_of

MOST_SECONDS = 600
PREFIX = "simulated-reader-"


class Sink:
    def __init__(self) -> None:
        self.recipients: Counter[str] = Counter()

    async def handle_DATA(self, server: Any, session: Any, envelope: Any) -> str:
        self.recipients.update(envelope.rcpt_tos)
        return "250 OK"


def _receive(port: int, pipe: Connection) -> None:
    Controller(sink := Sink(), hostname="127.0.0.1", port=port, server_hostname="mail.test").start()
    pipe.recv()
    pipe.send(sink.recipients)


@contextmanager
def mail_server() -> Iterator[Connection]:
    """In a process of its own. Send it anything, and it answers with how many messages each address got."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=_receive, args=(port, theirs), daemon=True)
    process.start()
    os.environ |= {"EMAIL_URL": f"smtp://127.0.0.1:{port}", "SP_PORTAL_URL": "http://localhost"}
    try:
        yield ours
    finally:
        process.kill()


def endless_queries(seed: int) -> Iterator[str]:
    return chain.from_iterable(map(queries, count(seed)))


@contextmanager
def subscribed(searches: int, new: int) -> Iterator[set[str]]:
    """Readers who have not heard of the last `new` records. Yields the addresses that a plain search says have news."""
    from allauth.account.models import EmailAddress
    from django.contrib.auth.models import User

    from community.models import Interest, Reader
    from harvest.models import Record
    from search.index.reader import snapshot
    from search.scope import Scope
    from search.state import SearchState

    since = min(Record.objects.order_by("-pk").values_list("pk", flat=True)[:new]) - 1
    users = User.objects.bulk_create(
        User(username=f"{PREFIX}{number}", email=f"{number}@example.org") for number in range(searches)
    )
    try:
        asked = dict(zip(users, endless_queries(1000), strict=False))
        EmailAddress.objects.bulk_create(
            EmailAddress(user=user, email=user.email, primary=True, verified=True) for user in users
        )
        Reader.objects.bulk_create(
            Reader(user=user, frequency="daily", language="en", mailed_until=since) for user in users
        )
        Interest.objects.bulk_create(
            Interest(reader_id=user.pk, name=q[:200], parameters=urlencode({"q": q})) for user, q in asked.items()
        )
        index = snapshot()
        newest = {
            user: index.hits(Scope(index).matches(SearchState(q)), 1, sort="added").ids for user, q in asked.items()
        }
        yield {user.email for user, ids in newest.items() if ids and ids[0] > since}
    finally:
        User.objects.filter(username__startswith=PREFIX).delete()


def measure(url: str) -> tuple[float, list[Latency]]:
    """The seconds that the mailing takes; and search before, during and after it."""
    from django.utils import timezone

    from community.models import Reader
    from community.tasks import tick
    from harvest.models import Job

    get, asked = getter(url), endless_queries(1)

    def ask(q: str) -> None:
        get("/search", q=q)

    latency(ask, islice(asked, QUERIES // 5))  # loads code and templates
    before, meanwhile = latency(ask, islice(asked, QUERIES)), []
    began = time.perf_counter()
    Reader.objects.filter(user__username__startswith=PREFIX).update(due_at=timezone.now())
    tick()
    while Job.objects.open().filter(kind="digests").exists() and time.perf_counter() - began < 3 * MOST_SECONDS:
        meanwhile += [seconds_of(ask, q) for q in islice(asked, 10)]
    return time.perf_counter() - began, [before, Latency.of(meanwhile), latency(ask, islice(asked, QUERIES))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="records.jsonl.xz")
    parser.add_argument("--limit", type=int, help="use only this many records of the corpus")
    parser.add_argument("--copies", type=int, default=1, help="how many times the corpus the portal holds")
    parser.add_argument("--searches", type=int, default=10_000)
    parser.add_argument("--new", type=int, default=50_000, help="how many records came since the last digests")
    parser.add_argument("--home", type=Path, help="keep the portal in this folder, or use the one that is there")
    options = parser.parse_args()
    with scratch_home(options.home) as home, mail_server() as mailbox:
        if not any(home.iterdir()):
            fill(Workload(options.corpus, LARGE_REPOSITORIES, options.limit, options.copies))
        django.setup()
        from harvest.models import Record

        with subscribed(options.searches, options.new) as expected, serving() as (url, _):
            seconds, latencies = measure(url)
        mailbox.send(None)
        received = mailbox.recv()
        records = Record.objects.live().count()
    print(f"{options.searches:,} saved searches over {records:,} records, {min(options.new, records):,} of them new")
    print(f"{received.total():,} digests in {seconds:.0f} s")
    for when, times in zip(("before", "meanwhile", "after"), latencies, strict=True):
        print(f"Results page {when:<10} {times}")
    if received != Counter(expected):
        sys.exit(f"{len(expected - set(received))} were skipped, {(received - Counter(expected)).total()} too many.")
    if seconds > MOST_SECONDS:
        sys.exit(f"That is more than {MOST_SECONDS} s.")


if __name__ == "__main__":
    main()
