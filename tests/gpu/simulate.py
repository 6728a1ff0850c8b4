"""Run as a script in numba's simulator: every CUDA kernel must give the CPU's numbers."""

import numpy as np

from mdcore.solvers.belief.labels import make_labels
from mdcore.solvers.gpu import belief, card
from mdcore.solvers.kernels import CPU
from tests.solvers.test_belief import random_problem

gpu = card.on_gpu("simulator")
for found, expected in zip(card.trial(gpu, seed=1), card.trial(CPU, seed=1), strict=True):
    assert expected.any()
    assert np.array_equal(found, expected)

# More labels than threads, several groups of senders, fewer blocks than chains, and a launch for each wavefront.
belief.MOST_THREADS, belief.FORWARD_BYTES, belief.ONE_BLOCK_DECODES = 32, 0, 0
problem, labels = random_problem(0, (3, 1, 2)), make_labels(2, 1)._replace(group=48)
assert np.array_equal(gpu.propagate(problem, labels, 2), CPU.propagate(problem, labels, 2))
