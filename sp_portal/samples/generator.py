"""Fills a sample repository with believable records, untidy in the usual ways, and keeps changing it."""

from datetime import UTC, datetime, timedelta
from random import Random

from sp_portal.samples.catalogue import Sample
from sp_portal.samples.provider import DAYS, SECONDS, SampleRepository, dublin_core

RIGHTS = [
    ["info:eu-repo/semantics/openAccess", "https://creativecommons.org/licenses/by/4.0/"],
    ["openAccess"],
    ["Open Access", "http://creativecommons.org/licenses/by-nc/4.0/"],
    ["info:eu-repo/semantics/restrictedAccess"],
    ["info:eu-repo/semantics/closedAccess"],
    ["All rights reserved"],
]
LIVELY_PAST = timedelta(hours=2)


class Generator:
    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.repository = SampleRepository(
            name=sample.name,
            granularity=SECONDS if sample.has_seconds else DAYS,
            deleted_record="persistent" if sample.announces_deletions else "no",
            sets={f"topic-{number}": topic for number, topic in enumerate(sample.topics)},
        )
        self._random = Random(sample.slug)
        self._count = 0
        now, period = datetime.now(UTC), timedelta(minutes=sample.minutes_between_updates)
        self._next_update = now - LIVELY_PAST
        for _ in range(sample.records):
            self._add(self._next_update)
        # Its datestamps then show its pace from the first harvest on.
        while self._next_update < now:
            self._add(self._next_update)
            self._next_update += period * self._random.uniform(0.8, 1.2)

    def live(self) -> None:
        """Call it often. Now and then it adds, edits and deletes."""
        if (now := datetime.now(UTC)) < self._next_update:
            return
        random, repository = self._random, self.repository
        self._next_update = now + timedelta(minutes=self.sample.minutes_between_updates * random.uniform(0.8, 1.2))
        for _ in range(random.randint(1, 3)):
            self._add(now, now.year)
        self._put(random.randrange(self._count), now, random.randint(2005, now.year - 1), is_revised=True)
        if random.random() < 0.3:
            remove = repository.delete if self.sample.announces_deletions else repository.forget
            remove(random.choice([name for name in repository.entries if name.rpartition(":")[2].isdecimal()]))

    def _add(self, at: datetime, year: int | None = None) -> None:
        self._count += 1
        self._put(self._count - 1, at, year or round(self._random.triangular(1995, at.year - 1, at.year - 3)))

    def _put(self, number: int, at: datetime, year: int, is_revised: bool = False) -> None:
        sample, tongue = self.sample, self.sample.tongue
        random = Random(f"{sample.slug} {number}")  # so that an edit leaves it the same work
        topic, place = random.choice(sample.topics), random.choice(sample.places)
        words = {
            "topic": topic,
            "place": place,
            "method": random.choice(tongue.methods),
            "number": random.randint(5, 60),
        }
        title = random.choice(tongue.titles).format(**words)
        sentences = [sentence.format(**words) for sentence in tongue.sentences if random.random() < 0.85]
        abstract = (" " if tongue.is_spaced else "").join(sentences)
        names = [
            (random.choice(tongue.surnames), random.choice(tongue.given_names)) for _ in range(random.randint(1, 4))
        ]
        month, day = (1, 1) if year == at.year else (random.randint(1, 12), random.randint(1, 28))
        landing_page = f"https://{sample.slug}.example.org/item/{number}"
        xml = dublin_core(
            title=random.choice(["{}", "{}", "\n   {}\n"]).format(title[0].upper() + title[1:]),
            creator=[(", " if tongue.is_spaced else "").join(name) for name in dict.fromkeys(names)],
            subject=[topic, random.choice(sample.topics), place],
            description=random.choice(["{}", "{}", "<p>{}</p>"]).format(abstract),
            publisher=sample.name,
            date=[f"{at:%Y-%m-%dT%H:%M:%SZ}", f"{year}-{month:02}-{day:02}"[: random.choice([4, 7, 10])]],
            type=[random.choice(tongue.types), *["info:eu-repo/semantics/updatedVersion"] * is_revised],
            # 10.5555 is the prefix that Crossref keeps for tests.
            identifier=[landing_page, f"{landing_page}.pdf", f"doi:10.5555/{sample.slug}.{number}"][
                : random.randint(1, 3)
            ],
            language=random.choice(tongue.spellings),
            rights=random.choices(RIGHTS, [5, 3, 2, 1, 1, 1])[0],
        )
        self.repository.put(f"oai:{sample.slug}.example.org:{number}", xml, at, [f"topic-{sample.topics.index(topic)}"])
