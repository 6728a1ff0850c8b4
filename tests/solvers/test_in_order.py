from itertools import count, islice

import pytest

from mdcore.compute.tasks import in_order


def test_work_stays_just_ahead_of_its_reader():
    indices = count()
    results = in_order(lambda index: index * index, indices, threads=2)
    assert list(islice(results, 4)) == [0, 1, 4, 9]
    assert next(indices) <= 8
    results.close()


def test_an_error_reaches_the_reader():
    with pytest.raises(ZeroDivisionError):
        list(in_order(lambda index: 1 / (index - 5), range(20)))
