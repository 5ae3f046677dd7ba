"""What `serve` runs: the web server, the django-q2 cluster and the indexer. Each function runs for good."""

import multiprocessing
import os
import socket
import sys
import threading
import uuid
from multiprocessing.process import BaseProcess
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import transaction
from django_q.cluster import Sentinel
from django_q.models import OrmQ, Schedule
from django_q.tasks import async_task
from gunicorn.app.base import BaseApplication
from gunicorn.http import message

from harvest.jobs.priority import take_spare_time
from harvest.models import LogHead
from search.indexer import follow

MINUTELY_TASKS = (
    "harvest.scheduling.tasks.tick",
    "harvest.harvesting.requests.request_overdue",
    "harvest.notices.delivery.deliver",
    "community.tasks.tick",
    "search.fulltext.tasks.tick",
    "sp_portal.accounts.tasks.tick",
    "sp_portal.operations.tasks.tick",
    "harvest.quality.unmapped.tick",
)
INDEXER_NICENESS = 12
# A query at its limit of 1,000 characters takes 9,000 bytes of URL in Chinese.
MAX_REQUEST_LINE = 32_768


def web_server(listener: socket.socket, workers: int) -> None:
    sys.setswitchinterval(0.0005)  # the thread that counts facets needs the GIL for moments, and would wait 5 ms
    message.MAX_REQUEST_LINE = MAX_REQUEST_LINE  # it offers only 8,190 or no limit at all
    options = {
        # gunicorn closes the descriptor it is given.
        "bind": f"fd://{os.dup(listener.fileno())}",
        "workers": workers,
        "worker_class": "gthread",
        "threads": 8,
        "graceful_timeout": 5,
        "limit_request_line": MAX_REQUEST_LINE,
        "loglevel": "error",  # its warnings name the client's address
        "control_socket_disable": True,
    }

    class Application(BaseApplication):
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Any:
            return get_wsgi_application()

    Application().run()


class _Cluster(Sentinel):
    def reincarnate(self, process: BaseProcess) -> None:
        if process.exitcode:
            # It may have died holding a lock of the queues it shares, which would stall the rest for ever.
            os._exit(1)
        super().reincarnate(process)


def task_cluster() -> None:
    take_spare_time()  # readers come first, and then the indexer
    with transaction.atomic():
        LogHead.lock()  # or two clusters that start together would each make the schedules
        Schedule.objects.exclude(name__in=MINUTELY_TASKS).delete()  # an earlier version's
        for task in MINUTELY_TASKS:
            every_minute = {"func": task, "schedule_type": Schedule.MINUTES, "minutes": 1, "repeats": -1}
            Schedule.objects.update_or_create(name=task, defaults=every_minute)
    if not settings.MAY_SPAN_HOSTS:
        OrmQ.objects.all().delete()  # only ticks, and fresh ones follow
    for task in MINUTELY_TASKS:
        async_task(task)
    _Cluster(multiprocessing.Event(), multiprocessing.Event(), uuid.uuid4())


def indexer() -> None:
    os.nice(INDEXER_NICENESS)
    follow(threading.Event())  # SIGTERM ends it at once; the log keeps what it had not committed
