"""A look at a repository before it is saved."""

from dataclasses import dataclass, field

from harvest.forms import PROBE_LIMITS
from harvest.harvesting.clients import client_for
from harvest.metadata import describe
from harvest.metadata.description import Description
from harvest.models import Repository
from harvest.oai.failures import Failure

SAMPLES = 5


@dataclass
class Preview:
    records: list[tuple[str, Description]] = field(default_factory=list)
    size: int | None = None
    problem: str = ""


def preview(repository: Repository, prefix: str) -> Preview:
    arguments = {"metadataPrefix": prefix, "set": next(iter(repository.sets), "")}
    try:
        with client_for(repository, attempts=1, limits=PROBE_LIMITS, longest_wait=15) as client:
            page = client.ask("ListRecords", arguments)
            live = [(item.identifier, item.metadata) for item in page.items if item.metadata is not None]
            records = [(identifier, describe(metadata)) for identifier, metadata in live[:SAMPLES]]
            return Preview(records, page.complete_list_size if page.token else len(page.items))
    except Failure as failure:
        return Preview(problem=failure.problem)
