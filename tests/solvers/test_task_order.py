"""The order in which waiting tasks run."""

import threading

from mdcore.compute.tasks import running_tasks


def test_tasks_marked_last_give_way_and_each_kind_keeps_its_order():
    order, busy, go = [], threading.Event(), threading.Event()
    with running_tasks(1) as tasks:
        tasks.run(lambda: busy.set() or go.wait())
        busy.wait()
        waiting = [tasks.run(order.append, name, last=name.isupper()) for name in "AbCd"]
        go.set()
        tasks.run(list, waiting).result()
    assert order == list("bdAC")
