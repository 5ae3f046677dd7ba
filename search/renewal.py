from collections import defaultdict
from collections.abc import Sequence

from harvest.bulk import batches
from harvest.models import Change, Record, Repository
from harvest.records import Edit, write_records


def renew(record_ids: Sequence[int], cause: Change.Cause, note: str = "") -> None:
    """Logs a change for records whose descriptions stay as they are, so that the log's followers look again."""
    edits = defaultdict(list)
    records = Record.objects.filter(pk__in=record_ids)
    for holder, public_id, identifier in records.values_list("repository", "public_id", "oai_identifier"):
        edits[holder].append(Edit(public_id, identifier, note=note))
    for repository in Repository.objects.filter(pk__in=edits):
        for page in batches(edits[repository.pk]):
            write_records(repository, page, cause)
