import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from harvest.jobs.priority import cores, on_own_core, take_spare_time

pytestmark = pytest.mark.skipif(sys.platform != "linux" or len(cores()) < 2, reason="needs two cores, and Linux")


def placement():
    return cores(), os.sched_getscheduler(0)


def on_new_thread(work):
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work).result()


def test_a_runners_threads_keep_to_its_core_until_it_is_done():
    allowed, policy = placement()
    for number, core in enumerate(allowed):
        with on_own_core(number, len(allowed)):
            assert on_new_thread(cores) == [core]
        assert placement() == (allowed, policy)


def test_runners_that_leave_a_core_free_may_use_any():
    before = placement()
    with on_own_core(0, len(cores()) - 1):
        assert placement() == before


def test_a_policy_that_the_operator_chose_is_kept():
    def work():
        take_spare_time()
        with on_own_core(0, len(cores())):
            return placement()

    assert on_new_thread(work) == (cores(), os.SCHED_IDLE)
