import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opinex.runtime.workers import GroupWork, Workers, ordered_map


def doubling(groups, full=4, before=lambda: None):
    """Doubles numbers, each of which is its own size, and notes the groups."""

    def run(numbers):
        groups.append(numbers)
        before()
        return [2 * number for number in numbers]

    return GroupWork(run, lambda number: number, full)


@given(st.lists(st.integers(1, 9), max_size=80), st.integers(1, 4), st.integers(1, 20))
def test_results_come_in_order_and_a_full_group_is_closed(numbers, threads, full):
    groups = []
    assert list(ordered_map(doubling(groups, full), numbers, threads)) == [2 * number for number in numbers]
    assert all(sum(group[:-1]) < full for group in groups)


def test_tasks_that_wait_are_taken_together():
    groups, busy, all_sent = [], threading.Event(), threading.Event()

    def tasks():
        yield 1
        busy.wait()
        yield from [1] * 6
        all_sent.set()

    workers = Workers(doubling(groups, before=lambda: (busy.set(), all_sent.wait())), threads=1)
    assert list(workers.map(tasks(), size_ahead=10)) == [2] * 7
    assert list(map(len, groups)) == [1, 4, 2]


@pytest.mark.parametrize("threads", [1, 2])
def test_a_failure_of_the_work_reaches_the_caller(threads):
    with pytest.raises(ZeroDivisionError):
        list(ordered_map(doubling([], before=lambda: 1 / 0), [1, 1, 1], threads))


def test_a_lone_thread_closes_its_group_when_the_next_task_may_keep_it_waiting():
    groups, at_hand = [], iter([True, False, False, True, True])
    list(ordered_map(doubling(groups), [1] * 5, 1, next_is_at_hand=at_hand.__next__))
    assert list(map(len, groups)) == [2, 1, 2]


def test_workers_that_ran_out_of_tasks_take_later_ones():
    workers = Workers(doubling([]), threads=2)
    assert [next(workers.map([number], size_ahead=0)) for number in range(200)] == [*range(0, 400, 2)]
