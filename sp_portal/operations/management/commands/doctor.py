from collections.abc import Iterable
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.db import connection

from search.index import status
from search.index.engine import EngineError
from search.index.reader import IndexUnavailable
from search.indexer import IndexingFailed, catch_up, rebuild
from sp_portal.operations import doctor
from sp_portal.operations.management.base import OperatorCommand
from sp_portal.operations.tables import snapshot


class Command(OperatorCommand):
    help = "Compares stores, records and index, and repairs the index and the counts. The portal may go on running."
    failure = "The examination failed"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--no-repair", dest="repairs", action="store_false", help="only look")

    def handle(self, repairs: bool, **options: Any) -> None:
        with snapshot(connection):
            verdicts = [self._report(name, examine()) for name, examine in doctor.EXAMINATIONS.items()]
        verdicts += [self._see_to_counts(repairs), self._see_to_index(repairs)]
        if not all(verdicts):
            raise CommandError("Not all is well.")
        self.stdout.write("All is well.")

    def _see_to_counts(self, repairs: bool) -> bool:
        wrong = doctor.miscounted()
        if self._report("counts", (f"{each.slug} is said to have {each.record_count:,} records." for each in wrong)):
            return True
        if repairs:
            for repository in wrong:
                doctor.recount(repository)
            self._say("counts", "repaired")
        return repairs

    def _see_to_index(self, repairs: bool) -> bool:
        if problem := status.read().problem:
            return self._report("index", [problem])
        try:
            is_sound = self._report("index", doctor.examine_index())
            if not repairs:
                return is_sound
            if is_sound:
                catch_up()
                return True
            self._say("index", "rebuilding")
            rebuild()
            return self._report("index", doctor.examine_index())
        except (EngineError, IndexingFailed, IndexUnavailable) as error:
            return self._report("index", [str(error)])

    def _report(self, name: str, findings: Iterable[str]) -> bool:
        found = list(findings)
        for line in found or ["ok"]:
            self._say(name, line)
        return not found

    def _say(self, name: str, line: str) -> None:
        self.stdout.write(f"{name:<11} {line}")
        self.stdout.flush()
