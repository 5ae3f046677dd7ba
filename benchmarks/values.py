"""Scores the cleaning of real language, date and type values against model-made labels.

    python -m benchmarks.values VALUES.tsv

VALUES.tsv has the columns field, value and count. The values are not ours, so value-labels.tsv knows them by a
hash. A label is the right result, "-" if the value says nothing of its field, or "?" if it says something for
which our vocabulary has no term, which counts as a miss.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from hashlib import blake2b
from pathlib import Path

from harvest.metadata.cleaning import clean
from harvest.metadata.coar import TYPES

COVERAGE_TARGETS = {"language": 0.98, "date": 0.95, "type": 0.90}
PRECISION_TARGET = 0.99
LABELS = Path(__file__).with_name("value-labels.tsv")


def read_values(path: Path) -> Iterator[tuple[str, str, str, int]]:
    """Yields field, hash, value and count."""
    for line in path.read_text(encoding="utf-8").split("\n")[1:]:
        if line.partition("\t")[0] in COVERAGE_TARGETS:
            field, value, count = line.split("\t")
            digest = blake2b(value.encode(), digest_size=5).hexdigest()
            yield field, digest, value.replace("\\n", "\n").replace("\\t", "\t").strip(), int(count)


def result_for(field: str, value: str) -> str:
    cleaned = clean({field: [value]} if value else {})
    if field == "language":
        return " ".join(cleaned.languages)
    return (cleaned.date or cleaned.embargo_end if field == "date" else cleaned.type or cleaned.version) or ""


def is_true_of(result: str, label: str) -> bool:
    """A journal article is rightly called one even if it is, more exactly, a review article."""
    return result == label or (label in TYPES and is_true_of(result, TYPES[label].broader or "?"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("values", type=Path)
    rows = [line.split("\t") for line in LABELS.read_text().splitlines()]
    labels = {(field, digest): label.removeprefix("-") for field, digest, label in rows}
    tallies: dict[str, Counter[str]] = {field: Counter() for field in COVERAGE_TARGETS}
    for field, digest, value, count in read_values(parser.parse_args().values):
        label, result = labels[field, digest], result_for(field, value)
        is_right = bool(result) and is_true_of(result, label)
        tallies[field].update(
            meaningful=count * bool(label),
            got=count * (bool(label) and result == label),
            results=count * bool(result),
            right=count * is_right,
            distinct=bool(result),
            distinct_right=is_right,
        )
        if result and not is_right:
            print(f"wrong: {count} × {value!r} gave {result!r}, not {label!r}")
    is_met = True
    for field, tally in tallies.items():
        coverage, precision = tally["got"] / tally["meaningful"], tally["right"] / tally["results"]
        print(
            f"{field}: {coverage:.2%} of {tally['meaningful']} meaningful values get their meaning; {precision:.2%} of "
            f"results are right ({tally['distinct_right']} of {tally['distinct']} distinct values)"
        )
        is_met &= coverage >= COVERAGE_TARGETS[field] and precision >= PRECISION_TARGET
    return int(not is_met)


if __name__ == "__main__":
    raise SystemExit(main())
