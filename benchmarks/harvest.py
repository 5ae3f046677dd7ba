"""The `harvest` command, start to exit, beside its peers on the same providers."""

import statistics
import subprocess
from pathlib import Path
from tempfile import NamedTemporaryFile

from sickle import Sickle

from benchmarks.providers import Providers
from benchmarks.published import MANAGE
from benchmarks.timing import Run, command, seconds_of

STORED = "from harvest.models import Record; print(Record.objects.live().count())"


def iterate(source: Providers) -> Run:
    """Plain Sickle, one repository after another."""

    def count() -> None:
        assert sum(1 for url in source.urls for _ in Sickle(url).ListRecords(metadataPrefix="oai_dc")) == source.records

    return Run(seconds_of(count))


def register(source: Providers) -> None:
    with NamedTemporaryFile(suffix=".csv") as file:
        Path(file.name).write_text("\n".join(["base_url", *source.urls]))
        command("import_repositories", file.name)


def first_harvest(source: Providers) -> Run:
    register(source)
    run = command("harvest", "--all")
    assert int(subprocess.check_output([*MANAGE, "shell", "-v", "0", "-c", STORED])) == source.records
    return run


def sweep() -> Run:
    return command("harvest", "--all", "--full")


def median(runs: list[Run]) -> Run:
    return Run(statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs))
