import pytest
from django.db import connection

from harvest.models import Original

pytestmark = [pytest.mark.django_db, pytest.mark.skipif(connection.vendor != "sqlite", reason="SQLite's planner")]


@pytest.mark.parametrize("page", [{"record__public_id__in": list(map(str, range(500)))}, {"record__in": range(500)}])
def test_a_page_of_originals_is_found_without_walking_its_store(page):
    assert "(record_id=? AND store_id=?)" in Original.objects.filter(store=1, **page).explain()
