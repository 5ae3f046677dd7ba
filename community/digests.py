"""Writes one reader's e-mail of what is new."""

from hashlib import sha256
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMultiAlternatives
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import translation
from django.utils.encoding import iri_to_uri, punycode
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from community.models import Reader
from community.news import News, NewsFinder, interests_of, with_records
from harvest.models import Record
from search.index.reader import Snapshot
from search.labels import label, title_of

WORKS_AN_INTEREST = 10
NAMES = 3


def gather(reader: Reader, index: Snapshot, until: int) -> list[News]:
    """A work that suits several interests is listed under the first."""
    listed: set[int] = set()
    finder, gathered = NewsFinder(index), []
    for interest in interests_of(reader.pk).filter(is_mailed=True):
        news = finder.news(interest, WORKS_AN_INTEREST + len(listed), reader.mailed_until, until)
        news.ids = [pk for pk in news.ids if pk not in listed][:WORKS_AN_INTEREST]
        listed.update(news.ids)
        gathered.append(news)
    return with_records(gathered)


def compose(reader: Reader, address: str, news: list[News], until: int) -> EmailMultiAlternatives | None:
    """None if there is nothing to tell."""
    if not any(each.records or each.has_failed for each in news):
        return None
    site, period = settings.SITE_URL, f"?after={reader.mailed_until}&until={until}"
    unsubscribe = site + reverse("community:unsubscribe", args=[reader.mail_secret])
    with translation.override(reader.language):
        sections = [
            {
                "name": str(each.interest),
                "url": site + each.interest.get_absolute_url() + period,
                "total": each.total,
                "works": [_work(record) for record in each.records],
            }
            for each in news
            if each.records or each.has_failed or each.is_outdated
        ]
        names = Truncator(" · ".join(str(each.interest) for each in news if each.records or each.has_failed))
        subject = " ".join((_("New for you: %(interests)s") % {"interests": names.chars(90)}).split())
        context = {
            "subject": subject,
            "sections": sections,
            "site_name": settings.SITE_NAME,
            "colour": settings.SITE_COLOUR,
            "is_daily": reader.frequency == Reader.Frequency.DAILY,
            "alerts": site + reverse("community:alerts"),
            "unsubscribe": unsubscribe,
        }
        text, html = (render_to_string(f"community/mail/digest.{kind}", context) for kind in ("txt", "html"))
    # The same for every try, so that a mailbox can tell a repeat.
    key = sha256(f"{reader.mail_secret} {reader.mailed_until} {until}".encode()).hexdigest()[:32]
    headers = {
        "Message-ID": f"<{key}@{punycode(urlsplit(site).hostname or 'localhost')}>",
        "List-Unsubscribe": f"<{iri_to_uri(unsubscribe)}>",
        "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
        "Auto-Submitted": "auto-generated",
        "Content-Language": reader.language,
    }
    return EmailMultiAlternatives(
        f"[{settings.SITE_NAME}] {subject}", text, to=[address], headers=headers, alternatives=[(html, "text/html")]
    )


def _work(record: Record) -> dict[str, Any]:
    about = record.description
    facts = [about.year, about.type and label("type", about.type), about.access and label("access", about.access)]
    names = "; ".join(name[:100] for name in about.creators[:NAMES])
    return {
        "title": " ".join(title_of(about).split()),
        "url": settings.SITE_URL + reverse("search:record", args=[record.public_id]),
        "creators": f"{names} …" if len(about.creators) > NAMES else names,
        "facts": " · ".join(str(fact) for fact in (*facts, record.repository.name) if fact),
    }
