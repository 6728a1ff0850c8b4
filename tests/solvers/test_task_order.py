"""The order in which waiting tasks run."""

import threading

from mdcore.compute.tasks import running_tasks


def test_a_task_that_frees_memory_goes_ahead_of_those_that_wait():
    order, busy, go = [], threading.Event(), threading.Event()
    with running_tasks(1) as tasks:
        tasks.run(lambda: busy.set() or go.wait())
        busy.wait()
        waiting = [tasks.run(order.append, name, first=name == "write") for name in ("a", "b", "write", "c")]
        go.set()
        tasks.run(list, waiting).result()
    assert order == ["write", "a", "b", "c"]
