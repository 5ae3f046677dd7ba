"""How fast ListRecords is served, beside the rate at which Sickle reads the same corpus.

    python -m benchmarks.oai_serving CORPUS [--copies 10]

Exits with 1 unless we serve twice as fast as Sickle reads, and the last pages are as quick as the first.
"""

import argparse
import re
import statistics
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pysqlite3
import requests
from sickle import Sickle

from benchmarks.published import harvested, scratch_home, serving

TOKEN = re.compile(rb"<resumptionToken[^>]*>([^<]+)<")
# Pages differ a little in size, and timings in luck.
TOLERANCE = 1.25


def multiply(database: Path, copies: int) -> None:
    """Copies records and originals row by row, as if they had been harvested at the moment of the last one."""
    with closing(pysqlite3.connect(database)) as db, db:
        last_id, last_change = db.execute("SELECT max(id), max(last_change) FROM harvest_record").fetchone()
        for copy in range(1, copies):
            shift = copy * last_change
            new_values = {
                "harvest_record": {
                    "id": f"id + {shift}",
                    "public_id": f"public_id || '-{copy}'",
                    "last_change": f"last_change + {shift}",
                    "changed_at": "(SELECT at FROM harvest_loghead)",
                },
                "harvest_original": {"id": "NULL", "record_id": f"record_id + {shift}"},
            }
            for (table, new), key in zip(new_values.items(), ("id", "record_id"), strict=True):
                values = ", ".join(new.get(name, name) for _, name, *_ in db.execute(f"PRAGMA table_info({table})"))
                db.execute(f"INSERT INTO {table} SELECT {values} FROM {table} WHERE {key} <= {last_id}")
        db.execute("UPDATE harvest_repository SET record_count = record_count * ?, status = 'paused'", [copies])


def cpu_seconds(pid: int) -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process(pid).children(recursive=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--limit", type=int, help="use only this many records of the corpus")
    options = parser.parse_args()
    with scratch_home() as home:
        with harvested(options.corpus, options.limit) as source:
            began, cpu = time.perf_counter(), time.thread_time()
            read = sum(1 for _ in Sickle(source.url).ListRecords(metadataPrefix="oai_dc"))
            sickle_rate, sickle_cpu = read / (time.perf_counter() - began), (time.thread_time() - cpu) / read
        multiply(home / "portal.sqlite3", options.copies)
        with serving() as (url, pid), requests.Session() as session:

            def fetch(arguments: dict[str, str]) -> tuple[bytes, float]:
                began = time.perf_counter()
                page = session.get(f"{url}/oai", params={"verb": "ListRecords", **arguments}, stream=True).raw.read()
                return page, time.perf_counter() - began

            pages = [{"metadataPrefix": "oai_dc"}]
            for _ in range(10):  # until each worker has loaded its code
                fetch(pages[0])
            served, began, cpu = 0, time.perf_counter(), cpu_seconds(pid)
            while True:
                page = fetch(pages[-1])[0]
                served += page.count(b"<record>")
                if not (token := TOKEN.search(page[-1000:])):
                    break
                pages.append({"resumptionToken": token[1].decode()})
            rate, cpu = served / (time.perf_counter() - began), (cpu_seconds(pid) - cpu) / served
            # The first page of the last copy holds the same records as the first page of all.
            ends = pages[0], pages[len(pages) - len(pages) // options.copies], pages[-1]
            times = zip(*([fetch(arguments)[1] for arguments in ends] for _ in range(21)), strict=True)
            first, twin, last = map(statistics.median, times)

    print(f"Sickle reads  {read:>9,} records  {sickle_rate:>7,.0f}/s  {sickle_cpu * 1e6:.0f} µs of CPU each")
    print(f"we serve      {served:>9,} records  {rate:>7,.0f}/s  {cpu * 1e6:.0f} µs of CPU each")
    print(f"ratio {rate / sickle_rate:.2f} (target 2); by CPU time {sickle_cpu / cpu:.2f}")
    print(f"first page {first * 1e3:.1f} ms; its copy {twin * 1e3:.1f} ms; last page {last * 1e3:.1f} ms")
    sys.exit(served != read * options.copies or rate < 2 * sickle_rate or max(twin, last) > first * TOLERANCE)


if __name__ == "__main__":
    main()
