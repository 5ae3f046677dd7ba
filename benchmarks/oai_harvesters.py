"""Sickle and Catmandu each harvest a corpus from us, and must get every record once.

    python -m benchmarks.oai_harvesters CORPUS

Catmandu comes with Debian's libcatmandu-oai-perl.
"""

import argparse
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from sickle import Sickle

from benchmarks.published import MANAGE, harvested, scratch_home, serving

Titles = Iterator[tuple[str, str | None]]  # with each record's id


def json_lines(*command: str) -> Iterator[dict]:
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        yield from map(json.loads, process.stdout)
    if process.returncode:
        sys.exit(f"{command[0]} failed.")


def sickle(url: str) -> Titles:
    for record in Sickle(url).ListRecords(metadataPrefix="oai_dc"):
        yield record.header.identifier.rpartition(":")[2], record.metadata.get("title", [None])[0]


def catmandu(url: str) -> Titles:
    for record in json_lines("catmandu", "convert", "OAI", "--url", url, "to", "JSON", "--line_delimited", "1"):
        yield record["_id"].rpartition(":")[2], record.get("title", [None])[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--limit", type=int, help="use only this many records of the corpus")
    options = parser.parse_args()
    if not shutil.which("catmandu"):
        sys.exit("Catmandu is not installed.")
    with scratch_home(), harvested(options.corpus, options.limit) as source, serving() as (url, _):
        held = {record["id"]: record["title"] for record in json_lines(*MANAGE, "export_records")}
        all_whole = len(held) == len(source.repository.entries)
        for harvester in (sickle, catmandu):
            got = list(harvester(f"{url}/oai"))
            is_whole = len(got) == len(held) and dict(got) == held
            print(f"{harvester.__name__}: {len(got):,} of {len(held):,} records; same ids and titles: {is_whole}")
            all_whole &= is_whole
    sys.exit(not all_whole)


if __name__ == "__main__":
    main()
