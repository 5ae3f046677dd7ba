from typing import Any

from django.conf import settings

from harvest.models import Repository
from harvest.oai.addresses import AddressRule
from harvest.oai.client import Client


def client_for(repository: Repository, **options: Any) -> Client:
    """A client that treats the repository as the admin has set. It need not be saved yet."""
    return Client(
        repository.base_url,
        rule=AddressRule(repository.base_url if repository.is_private else None),
        headers=request_headers(),
        verify_tls=repository.verify_tls,
        retry_seconds=settings.RETRY_SECONDS,
        pause=repository.request_pause,
        quirks=repository.quirks,
        **options,
    )


def request_headers() -> dict[str, str]:
    contacts = [
        settings.SITE_URL and f"+{settings.SITE_URL}",
        settings.CONTACT_EMAIL and f"mailto:{settings.CONTACT_EMAIL}",
    ]
    headers = {
        "User-Agent": f"SP-Portal/{settings.VERSION} ({'; '.join(['OAI-PMH harvester', *filter(None, contacts)])})"
    }
    return headers | ({"From": settings.CONTACT_EMAIL} if settings.CONTACT_EMAIL else {})
