import math
import multiprocessing
import random
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from datetime import timedelta

from django.conf import settings
from django.core.management.base import CommandError
from django.db import connections
from django.urls import reverse
from django.utils import timezone
from django.utils.text import slugify

from access_log.visits import add_visits
from community import demo as community
from harvest.forms import RepositoryForm
from harvest.harvesting.requests import request_harvests
from harvest.jobs.runner import run_until_closed
from harvest.models import Repository
from harvest.scheduling.learning import learn_from_harvests
from harvest.scheduling.models import Options
from harvest.scheduling.windows import backfill
from search.indexer import catch_up
from search.models import Collection
from sp_portal.accounts import demo as accounts
from sp_portal.management.commands import serve
from sp_portal.samples.catalogue import SAMPLES
from sp_portal.samples.generator import Generator
from sp_portal.samples.server import SampleServer
from sp_portal.samples.showcase import Showcase

PAST_WINDOWS = 60
STEP_SECONDS = 2
COLLECTIONS = [
    ("Climate and water", "climate OR ocean OR agua OR Hochwasserschutz OR 气候变化"),
    ("Libraries and reading", "library OR literacy OR lecture OR 数字图书馆"),
]


class Command(serve.Command):
    help = "Runs the whole system on generated sample repositories, in a temporary data folder."
    is_open_to_network = False

    def prepare(self) -> dict[str, Callable[[], None]]:
        if not settings.IS_DEMO:
            raise CommandError("Start the demo as `sp-portal demo`, which gives it a data folder of its own.")
        self.stdout.write("Harvesting the sample repositories…")
        self.generators = [Generator(sample) for sample in SAMPLES]
        self.servers = [SampleServer(generator.repository) for generator in self.generators]
        self.showcase = Showcase(self.generators[0].repository)
        # In a process of its own: this one must have no threads when it forks the parts.
        connections.close_all()
        fork = multiprocessing.get_context("fork")
        self.passwords = fork.SimpleQueue()
        seeding = fork.Process(target=self._seed)
        seeding.start()
        seeding.join()
        if seeding.exitcode:
            raise CommandError("The samples could not be harvested.")
        return {"sample repositories": self._keep_changing}

    def greet(self, address: str) -> None:
        super().greet(address)
        self.stdout.write(self.passwords.get())
        its_dashboard = reverse("dashboard:repository", args=["marine"])
        self.stdout.write(
            "Try this: search for coral and open a dozen results within a minute.\n"
            f"After the next full minute, Tidewater's interval shortens: {address}{its_dashboard}\n"
            "Or search for zooxanthellae: a hit inside a PDF, in a work with two copies and a link to its data."
        )

    def _serving(self) -> ExitStack:
        stack = ExitStack()
        for server in (*self.servers, self.showcase.server):
            stack.enter_context(server)
        return stack

    def _seed(self) -> None:
        minute = timedelta(minutes=1)
        Options(window=minute, shortest=minute, longest=30 * minute, fixed_interval=5 * minute).save()
        with self._serving():
            for sample, server in zip(SAMPLES, self.servers, strict=True):
                RepositoryForm.of({"base_url": server.url, "slug": sample.slug, "overlap": "1m"}).save()
            Repository.objects.update(is_sample=True)
            run_until_closed(request_harvests(Repository.objects.all()))
            self.showcase.seed()
        Collection.objects.bulk_create(
            Collection(slug=slugify(name), name=name, query=query) for name, query in COLLECTIONS
        )
        catch_up()
        self.passwords.put("\n".join(accounts.seed()))
        community.seed()
        catch_up()
        learn_from_harvests(timezone.now())
        ids = _ids()
        backfill([_visits(ids, time.time() - 60 * ago, 60) for ago in range(PAST_WINDOWS, 0, -1)])

    def _keep_changing(self) -> None:
        ids = _ids()
        add_visits(_visits(ids, time.time(), time.time() % 60))  # the open window began without them
        with self._serving():
            while True:
                time.sleep(STEP_SECONDS)
                for generator in self.generators:
                    generator.live()
                add_visits(_visits(ids, time.time(), STEP_SECONDS))


def _ids() -> dict[str, int]:
    return dict(Repository.objects.values_list("slug", "pk"))


def _visits(ids: dict[str, int], moment: float, seconds: float) -> Counter[int]:
    """Simulated readers. Every twenty minutes they flock to one of three repositories in turn."""
    turn, phase = divmod(moment / 1200, 1)
    visits: Counter[int] = Counter()
    for number, sample in enumerate(SAMPLES):
        surge = 1.8 * math.sin(math.pi * phase) ** 2 if number == 2 + turn % 3 else 0
        visits[ids[sample.slug]] = int(sample.visits_a_minute * (1 + surge) * seconds / 60 + random.random())
    return +visits
