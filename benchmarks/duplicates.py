"""Pair precision and recall of grouping on DBLP-ACM, harvested as two repositories, in both orders.

    python -m benchmarks.duplicates FOLDER

The folder holds DBLP2.csv, ACM.csv and DBLP-ACM_perfectMapping.csv. Every pair of records in one work counts,
also within a repository. Exits with 1 if a target is missed.
"""

import argparse
import csv
import json
import subprocess
import sys
from collections import defaultdict
from itertools import combinations
from pathlib import Path

from benchmarks.published import MANAGE, scratch_home
from sp_portal.samples.provider import SampleRepository, dublin_core
from sp_portal.samples.server import SampleServer

LEAST_PRECISION = 0.99
LEAST_RECALL = 0.95

Pairs = set[frozenset[str]]


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def repository(path: Path, step: int) -> SampleRepository:
    made = SampleRepository()
    for row in rows(path)[::step]:
        xml = dublin_core(title=row["title"], creator=row["authors"].split(", "), date=row["year"], source=row["venue"])
        made.put(f"oai:{path.stem}:{row['id']}", xml)
    return made


def grouped(folder: Path, step: int) -> Pairs:
    with scratch_home():
        for name in ("DBLP2", "ACM")[::step]:
            with SampleServer(repository(folder / f"{name}.csv", step)) as source:
                for command in (["add_repository", source.url, "--slug", name.lower()], ["harvest", name.lower()]):
                    subprocess.run([*MANAGE, *command], check=True, stdout=subprocess.DEVNULL)
        works = defaultdict(list)
        for record in map(json.loads, subprocess.check_output([*MANAGE, "export_records"]).splitlines()):
            works[record["work"]].append(record["oai_identifier"])
    return {frozenset(pair) for copies in works.values() for pair in combinations(copies, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    mapping = rows(folder / "DBLP-ACM_perfectMapping.csv")
    true = {frozenset([f"oai:DBLP2:{row['idDBLP']}", f"oai:ACM:{row['idACM']}"]) for row in mapping}
    found, reverse = grouped(folder, 1), grouped(folder, -1)
    precision, recall = len(found & true) / max(len(found), 1), len(found & true) / len(true)
    print(f"{len(found):,} pairs found, {len(found & true):,} of them among the {len(true):,} true ones")
    print(f"precision {precision:.4f} (at least {LEAST_PRECISION}), recall {recall:.4f} (at least {LEAST_RECALL})")
    print(f"{len(found ^ reverse)} pairs differ when the records arrive in the reverse order")
    sys.exit(precision < LEAST_PRECISION or recall < LEAST_RECALL or found != reverse)


if __name__ == "__main__":
    main()
