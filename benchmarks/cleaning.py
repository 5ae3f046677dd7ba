"""The CPU time of mapping and cleaning a record, beside what plain Sickle spends on merely reading one.

python -m benchmarks.cleaning CORPUS.jsonl.xz [--limit N]
"""

import argparse
import time
from itertools import islice
from pathlib import Path

from sickle import Sickle

from benchmarks.corpus import corpus_repositories
from harvest.metadata.rules import RuleBook
from harvest.oai.xml import parse_element
from sp_portal.samples.server import SampleServer

TARGET = 0.5


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--limit", type=int, default=20_000)
    arguments = parser.parse_args()
    [repository] = corpus_repositories(arguments.corpus, limit=arguments.limit)
    # Vocabularies are loaded once in a process, on first use.
    cleaner = RuleBook()
    cleaner(parse_element(entry.metadata["oai_dc"]) for entry in islice(repository.entries.values(), 100))
    count, cleaning = len(repository.entries), 0.0
    with SampleServer(repository) as server:
        # The clock of this thread, which leaves out the server's.
        began, roots = time.thread_time(), []
        for record in Sickle(server.url).ListRecords(metadataPrefix="oai_dc"):
            roots.append(record.xml[1][0])
            if len(roots) == repository.page_size:
                before = time.thread_time()
                cleaner(roots)
                cleaning += time.thread_time() - before
                roots.clear()
        sickle = time.thread_time() - began - cleaning
    print(f"Sickle {sickle / count * 1e6:.0f} µs, cleaning {cleaning / count * 1e6:.0f} µs: {cleaning / sickle:.2f}")
    return int(cleaning / sickle > TARGET)


if __name__ == "__main__":
    raise SystemExit(main())
