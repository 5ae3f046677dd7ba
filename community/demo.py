"""The demo's community, and what its reader follows."""

from urllib.parse import urlencode

from django.contrib.auth import get_user_model

from community.models import Community, Interest, Reader
from community.topics import as_query
from search.models import Collection
from search.service import search
from search.state import SearchState

COLLECTIONS = [
    ("coasts-and-reefs", "Coasts and reefs", "title:(coral OR seagrass OR kelp)"),
    ("changing-climate", "A changing climate", 'title:(climate OR acidification OR "urban heat" OR 气候变化)'),
    ("rivers-and-floods", "Rivers and floods", "title:(water OR agua OR Hochwasserschutz OR 水土保持)"),
]
WORDS = "I am interested in adult literacy and machine translation"


def seed() -> None:
    """Run it once the samples are searchable, and the accounts `curator` and `reader` exist."""
    users = get_user_model().objects
    community = Community.objects.create(
        slug="oceans-and-climate",
        name="Oceans and climate",
        description="Research on seas, coasts and rivers in a warming world, from all the sample repositories.",
    )
    community.collections.set(
        Collection.objects.create(slug=slug, name=name, query=query) for slug, name, query in COLLECTIONS
    )
    community.curators.add(users.get(username="curator"))
    # As if they had been followed from the start, so that there is news at once.
    reader = Reader.of(users.get(username="reader"))
    Interest.objects.bulk_create(
        [
            Interest(reader=reader, name="Open works on coral", parameters="q=title%3Acoral&access=open"),
            Interest(
                reader=reader,
                name="Adult literacy, machine translation",
                words=WORDS,
                parameters=urlencode({"q": as_query(WORDS)}),
            ),
            Interest(reader=reader, community=community),
        ]
    )
    for q in ("library", "climate", "coral"):
        for record in search(SearchState(q=q, size=1), ()).records:
            reader.saved.get_or_create(record=record)
