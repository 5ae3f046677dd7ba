from contextlib import ExitStack
from urllib.request import Request, urlopen

from sp_portal.samples.provider import SampleRepository, dublin_core
from sp_portal.samples.server import SampleServer
from tests.installation import eventually

PERIODS = {"alpha": "10h", "beta": "35h", "gamma": "65h"}
# Time is the one thing that is faked: the worker's own tick is told how many hours have passed.
TICK = """
import json, time
from datetime import timedelta
from django.db.models import Sum
from django.utils import timezone
from django_q.tasks import async_task
from access_log.models import Tally
from harvest.scheduling.models import Adjustment, Options, Plan, Window

def total(model, field):
    return model.objects.aggregate(total=Sum(field))["total"] or 0

Options(window=timedelta(hours=1)).save()
while total(Tally, "count") + total(Plan, "new_visits") < {visits}:
    time.sleep(0.1)
now = timezone.now() + timedelta(hours={hours})
async_task("harvest.scheduling.tasks.tick", now=now)
while not Window.objects.filter(ended_at__gt=now - timedelta(hours=1)).exists():
    time.sleep(0.1)
alpha = Adjustment.objects.filter(repository__slug="alpha").latest("pk")
print(json.dumps([alpha.dqt, alpha.c / 3600]))
"""


def read(portal, **searches):
    for word, count in searches.items():
        for number in range(count):
            # One client counts only so often.
            browser = {"User-Agent": f"Mozilla/5.0 (X11; Linux) Gecko/20100101 Firefox/{100 + number // 5}.0"}
            with urlopen(Request(f"{portal.url}/search?q={word}", headers=browser), timeout=60) as page:
                assert b"All about" in page.read()


def test_demand_shortens_the_interval_and_brings_the_new_record_sooner(portal):
    providers = {slug: SampleRepository(name=slug) for slug in PERIODS}
    with ExitStack() as stack:
        for slug, provider in providers.items():
            provider.put("oai:1", dublin_core(title=f"All about {slug}"))
            url = stack.enter_context(SampleServer(provider)).url
            portal.run("add_repository", url, "--slug", slug, "--update-period", PERIODS[slug])
        portal.serve()
        eventually(lambda: portal.search(q="about", size=0)["total"] == 3)
        assert portal.evaluate(TICK.format(visits=0, hours=1)) == [0, 10]

        read(portal, alpha=20, beta=90, gamma=90)
        assert portal.evaluate(TICK.format(visits=200, hours=2)) == [20, 10]
        read(portal, alpha=100, beta=50, gamma=50)
        assert portal.evaluate(TICK.format(visits=200, hours=3)) == [100, 5]

        providers["alpha"].put("oai:2", dublin_core(title="Fresh findings"))
        portal.evaluate(TICK.format(visits=0, hours=7))

        assert eventually(lambda: portal.search(q="fresh")["results"])[0]["repository"] == "alpha"
        assert "findings" in portal.get("/search?q=fresh")
