from typing import Any

from django import template

from community.models import SavedRecord
from harvest.models import Record

register = template.Library()


@register.filter
def is_saved_by(record: Record, user: Any) -> bool:
    return SavedRecord.objects.filter(reader=user.pk, record=record).exists()
