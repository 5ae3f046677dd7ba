import pytest

from harvest.models import LogHead
from search.charts import growth
from search.index.reader import snapshot
from search.indexer import catch_up
from search.query.tree import EVERYTHING
from tests.search.helpers import add, add_many


@pytest.mark.django_db
def test_growth_keeps_its_steps_across_a_jump_in_ids():
    add_many([{"title": f"Reef {number}"} for number in range(5)])
    LogHead.objects.update(number=2**45)
    add("After a restore")
    catch_up()
    assert growth(EVERYTHING, snapshot()).path.count("V") == 6
