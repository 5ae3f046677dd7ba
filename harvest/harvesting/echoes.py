"""Our own records, come back through another aggregator. Taken in, they would multiply on every round."""

import re

from django.conf import settings
from django.utils.module_loading import import_string

from harvest.bulk import select_in
from harvest.models import Repository
from harvest.oai.items import Item


class Echoes:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._prefix: str = import_string(settings.OWN_OAI_PREFIX)()
        self._own_id = re.compile(rf"(?:^|>)\s*{re.escape(self._prefix)}([\w-]+)")

    def without(self, items: list[Item]) -> list[Item]:
        named = {
            item.identifier: found[1]
            for item in items
            if (self._prefix in item.identifier or self._prefix in item.about)
            and (found := self._own_id.search(item.identifier + item.about))
        }
        if not named:
            return items
        # An earlier installation at the same address has the same prefix, and its records are not echoes.
        sql = "SELECT public_id FROM harvest_record WHERE repository_id <> %s AND public_id IN"
        held = {public_id for (public_id,) in select_in(sql, list(named.values()), self._repository.pk)}
        return [item for item in items if named.get(item.identifier) not in held]
