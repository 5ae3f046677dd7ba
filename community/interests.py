"""Taking up an interest."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from community.arrivals import position_now
from community.models import MOST_INTERESTS, Interest, Reader


def take_up(reader: Reader, interest: Interest) -> Interest:
    """Saves it, or gives the same one that the reader has already. Raises ValidationError at the limit."""
    interest.reader, interest.since = reader, position_now()
    with transaction.atomic():
        Reader.objects.select_for_update().get(pk=reader.pk)
        if same := reader.interests.filter(parameters=interest.parameters, community=interest.community).first():
            return same
        if reader.interests.count() >= MOST_INTERESTS:
            raise ValidationError(
                _("You have %(limit)s interests, which is the most there can be. Please remove one first."),
                params={"limit": MOST_INTERESTS},
            )
        interest.save()
    return interest
