"""Checks that recorded replies of real repositories yield the record counts in their manifest.

python -m benchmarks.manifest OAI_SAMPLES_FOLDER
"""

import csv
import sys
from pathlib import Path

from harvest.metadata import describe
from harvest.oai.addresses import AddressRule
from harvest.oai.client import Client
from sp_portal.samples.provider import SampleRepository
from sp_portal.samples.server import Reply, SampleServer


def main(folder: Path) -> int:
    with (folder / "manifest.tsv").open() as lines:
        pages = [row for row in csv.DictReader(lines, delimiter="\t") if row["metadata_format"] != "-"]
    failed = 0
    with SampleServer(SampleRepository()) as server, Client(server.url, rule=AddressRule(server.url)) as client:
        for row in pages:
            server.answer = lambda _, row=row: Reply((folder / row["file"]).read_bytes())  # type: ignore[misc]
            response = client.harvest(verb=row["verb"])
            named = [item for item in response.items if item.identifier]
            for item in named:
                if item.metadata is not None:
                    describe(item.metadata)
            found = len(named), sum(item.is_deleted for item in named), "yes" if response.token else "no"
            if found != (expected := (int(row["records"]), int(row["deleted"]), row["has_resumption_token"])):
                failed += 1
                print(f"{row['file']}: (records, deleted, token) are {found}, not {expected}")
    print(f"manifest: {len(pages) - failed} passed, {failed} failed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
