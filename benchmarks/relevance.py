"""Ranking through the API, with default settings: nDCG@10 on judged queries, and pasted titles.

    python -m benchmarks.relevance RELEVANCE_FOLDER [CORPUS]

The folder holds docs.jsonl (id, title, text), queries.tsv (id, text) and qrels.tsv (query, document, grade).
Exits with 1 if a target is missed.
"""

import argparse
import json
import math
import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

import requests

from benchmarks.corpus import NOT_IN_XML
from benchmarks.published import MANAGE, harvested, scratch_home, serving
from sp_portal.samples.provider import SampleRepository, dublin_core
from sp_portal.samples.server import SampleServer

LEAST_NDCG = 0.68
LEAST_FIRST = 0.98
TITLES = 1000


def ask(url: str, q: str) -> list[dict[str, Any]]:
    reply = requests.get(f"{url}/api/v1/search", params={"q": q}, timeout=60)
    reply.raise_for_status()
    return reply.json()["results"]


def rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]


def ndcg(ranking: list[str], grades: dict[str, int]) -> float:
    def gain(values: list[int]) -> float:
        return sum(value / math.log2(rank + 2) for rank, value in enumerate(values[:10]))

    return gain([grades.get(name, 0) for name in ranking]) / gain(sorted(grades.values(), reverse=True))


def judged_queries(folder: Path) -> float:
    repository = SampleRepository()
    for line in (folder / "docs.jsonl").read_bytes().splitlines():
        document = json.loads(line)
        xml = dublin_core(title=document["title"], description=document["text"])
        repository.put(f"oai:judged:{document['id']}", NOT_IN_XML.sub(" ", xml))
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    for query, name, grade in rows(folder / "qrels.tsv"):
        grades[query][f"oai:judged:{name}"] = int(grade)
    with scratch_home(), SampleServer(repository) as source:
        for command in (["add_repository", source.url], ["harvest", "--all"]):
            subprocess.run([*MANAGE, *command], check=True, stdout=subprocess.DEVNULL)
        with serving() as (url, _):
            return mean(
                ndcg([record["oai_identifier"] for record in ask(url, text)], grades[query])
                for query, text in rows(folder / "queries.tsv")
            )


def pasted_titles(corpus: Path) -> tuple[float, float]:
    """How often the first hit is the very record, and how often it is one with the same title."""
    with scratch_home(), harvested(corpus), serving() as (url, _):
        with subprocess.Popen([*MANAGE, "export_records"], stdout=subprocess.PIPE) as export:
            records = [(each["oai_identifier"], each["title"]) for each in map(json.loads, export.stdout or ())]
        sample = random.Random(1).sample(sorted(record for record in records if record[1]), TITLES)
        firsts = [(name, title, next(iter(ask(url, title)), {})) for name, title in sample]
    return (
        mean(first.get("oai_identifier") == name for name, _, first in firsts),
        mean(first.get("title") == title for _, title, first in firsts),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("corpus", type=Path, nargs="?")
    arguments = parser.parse_args()
    score = judged_queries(arguments.folder)
    print(f"nDCG@10: {score:.4f} (target {LEAST_NDCG})")
    is_met = score >= LEAST_NDCG
    if arguments.corpus:
        itself, namesake = pasted_titles(arguments.corpus)
        print(f"Pasted title first: {itself:.1%} (target {LEAST_FIRST:.0%}); a record with that title: {namesake:.1%}")
        is_met = is_met and itself >= LEAST_FIRST
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
