from datetime import datetime, timedelta

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.timesince import timesince
from django.utils.timezone import now
from django.utils.translation import gettext as _

from harvest.metadata.description import Description
from harvest.metadata.languages import language_tag
from search.labels import label
from search.state import SearchState

MINUTE = timedelta(minutes=1)

register = template.Library()


@register.filter
def grouped(number: int) -> str:
    """As 1,234 in both of our languages. A page has a hundred counts, too many for `intcomma`'s locale look-ups."""
    return f"{number:,}"


@register.filter
def ago(moment: datetime) -> str:
    return _("%(time)s ago") % {"time": timesince(moment, depth=1)} if now() - moment > MINUTE else _("just now")


@register.filter
def named(value: str, facet: str) -> str:
    return label(facet, value)


@register.filter
def search_link(value: str, facet: str) -> str:
    return f"{reverse('search:results')}?{SearchState(filters=((facet, str(value)),)).query_string}"


@register.filter
def in_its_language(about: Description) -> SafeString:
    """Attributes for a record's own text: they choose its direction, glyphs and a screen reader's voice."""
    if len(about.languages) == 1:
        return format_html('dir="auto" lang="{}"', language_tag(about.languages[0]))
    return SafeString('dir="auto"')
