"""Works out afresh the works that some records belong to, looking no further than their matches lead."""

from collections.abc import Iterable
from contextlib import suppress

import msgspec

from harvest.bulk import select_in
from harvest.metadata.description import Description
from search.works.directory import Directory
from search.works.rules import CROWD, Match, Profile, connected, match, works_among

Row = tuple[int, int | None, str]  # of Copy: record, work, name


class Regrouping:
    def __init__(self, directory: Directory) -> None:
        self.directory = directory
        self.loaded: set[int] = set()
        self.names: dict[int, str] = {}  # of the live records
        self.profiles: dict[int, Profile] = {}  # of those that the rules may match
        self.old_works: dict[int, int] = {}
        self.joints: dict[int, int] = {}
        self.matches: dict[tuple[int, int], Match] = {}
        self.visited: set[int] = set()

    def rows(self, seeds: set[int]) -> list[Row]:
        """A row for every record of each work that has gained or lost a copy."""
        while seeds:
            seeds = self._visit(seeds) - self.visited
        live = self.visited & self.names.keys()
        joined = _grouped({record: joint for record, joint in self.joints.items() if record in live})
        works = [work for work in connected([*works_among(self.profiles, self.matches), *joined]) if len(work) > 1]
        before = _grouped({record: work for record, work in self.old_works.items() if record in self.visited})
        unchanged = set(map(frozenset, before))
        rows: list[Row] = []
        for work in works:
            if work not in unchanged:
                first = min(work)
                rows += [(record, first, self.names[first]) for record in work]
        return rows + [(record, None, "") for record in set().union(*before).difference(*works)]

    def _visit(self, records: set[int]) -> set[int]:
        """Returns the records that these match, were joined to or shared a work with."""
        keys = self.directory.keys_of(records)
        holders = self.directory.holders(set().union(*keys.values()), CROWD + 1)
        blocks = {key: block for key, block in holders.items() if len(block) <= CROWD}
        self._load(records.union(*blocks.values()))
        reached: set[int] = set()
        for record in records:
            self.visited.add(record)
            if profile := self.profiles.get(record):
                for other in set().union(*(blocks.get(key, ()) for key in keys.get(record, ()))) - self.visited:
                    if other in self.profiles and (how := match(profile, self.profiles[other])):
                        self.matches[min(record, other), max(record, other)] = how
                        reached.add(other)
        for sql, numbers in (("works_copy WHERE work", self.old_works), ("works_decision WHERE joint", self.joints)):
            wanted = {numbers[record] for record in records if record in numbers}
            reached.update(row[0] for row in select_in(f"SELECT record_id FROM {sql} IN", list(wanted)))
        return reached

    def _load(self, records: Iterable[int]) -> None:
        wanted = sorted(set(records) - self.loaded)
        self.loaded.update(wanted)
        twins: dict[tuple[bytes, int], Profile] = {}
        for pk, name, repository, encoded, work, is_split, joint in select_in(
            "SELECT r.id, r.public_id, r.repository_id, r.encoded, c.work, d.is_split, d.joint FROM harvest_record r"
            " LEFT JOIN works_copy c ON c.record_id = r.id LEFT JOIN works_decision d ON d.record_id = r.id"
            " WHERE r.id IN",
            wanted,
        ):
            if work:
                self.old_works[pk] = work
            if joint:
                self.joints[pk] = joint
            if encoded:
                self.names[pk] = name
            if encoded and not is_split:
                with suppress(msgspec.DecodeError):  # the feed reports it
                    if (twin := (bytes(encoded), repository)) not in twins:
                        twins[twin] = Profile(Description.decode(encoded), repository)
                    self.profiles[pk] = twins[twin]


def _grouped(numbers: dict[int, int]) -> list[set[int]]:
    groups: dict[int, set[int]] = {}
    for record, number in numbers.items():
        groups.setdefault(number, set()).add(record)
    return list(groups.values())
