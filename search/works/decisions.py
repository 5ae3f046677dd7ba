"""Staff's word against the rules. It names records, so it outlives their edits, removal and return."""

import secrets

from django.db import transaction
from django.db.models import Q

from harvest.models import Change, LogHead, Record
from search.renewal import renew
from search.works.models import Decision


@transaction.atomic
def split(record: Record, note: str = "") -> None:
    """It becomes a work by itself, and the rules match it with nothing."""
    forget(record, note)
    Decision.objects.create(record=record, is_split=True)


@transaction.atomic
def join(record: Record, other: Record, note: str = "") -> None:
    """Their two works become one."""
    LogHead.lock()
    pair = [record.pk, other.pk]
    for pk in pair:
        Decision.objects.update_or_create(record_id=pk)
    joints = list(Decision.objects.filter(record__in=pair).exclude(joint=None).values_list("joint", flat=True))
    Decision.objects.filter(Q(record__in=pair) | Q(joint__in=joints)).update(joint=secrets.randbits(62) + 1)
    renew(pair, Change.Cause.WORK, note)


@transaction.atomic
def forget(record: Record, note: str = "") -> None:
    """Leaves it to the rules again."""
    LogHead.lock()
    if decision := Decision.objects.filter(record=record).first():
        decision.delete()
        if decision.joint and (rest := Decision.objects.filter(joint=decision.joint)).count() == 1:
            rest.filter(is_split=False).delete()
            rest.update(joint=None)
    renew([record.pk], Change.Cause.WORK, note)
