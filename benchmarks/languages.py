"""Scores language detection against the languages that a corpus states.

    python -m benchmarks.languages CORPUS.jsonl.xz

Each record that states one language is cleaned without it. A stated language is that of the work, whose title
or abstract may be in another, so not every disagreement is an error.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.corpus import read_corpus
from harvest.metadata.cleaning import clean
from harvest.metadata.formats import read_fields
from harvest.oai.xml import parse_element


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--limit", type=int)
    arguments = parser.parse_args()
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    unstated: dict[str, Counter[str]] = defaultdict(Counter)
    for _, source, xml in read_corpus(arguments.corpus, arguments.limit):
        fields = read_fields(parse_element(xml.encode()))
        stated = clean({"language": fields.pop("language", [])}).languages
        description = clean(fields)
        detected = description.languages
        if not stated:
            unstated[source][detected[0] if detected else "unknown"] += 1
        elif len(stated) == 1:
            for group in ("all", stated[0], "with an abstract" if description.abstract else "title only"):
                tallies[group].update(records=1, answered=bool(detected), agreed=detected == stated)
    for group, tally in sorted(tallies.items(), key=lambda item: -item[1]["records"])[:10]:
        answered, agreed = tally["answered"] / tally["records"], tally["agreed"] / max(tally["answered"], 1)
        print(f"{group}: {tally['records']} records, {answered:.1%} answered, {agreed:.1%} of answers agree")
    for source, found in unstated.items():
        print(f"{source}, {found.total()} records that state no language: {dict(found.most_common(4))}")


if __name__ == "__main__":
    main()
