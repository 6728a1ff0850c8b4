"""One message on the GPU. A block of threads shares it, each taking every `blockDim`th label.

`board` is the block's shared memory: rows of one number for each padded label. `ballot` is where threads vote.
"""

from numba import cuda

from mdcore.compute.int32 import add, distance, least, mul, narrow, shift_down, sub
from mdcore.compute.vectors import FULL, LANES, lesser, minus, plus
from mdcore.solvers.belief.energy import (
    CAP,
    Problem,
    change_cost,
    kin_shift,
    promise,
    shades_of,
    smoothness_cost,
    weighted_label,
)
from mdcore.solvers.belief.labels import Labels
from mdcore.solvers.gpu.launch import OnCard

COSTS, SPARE, MESSAGE, ROWS = 0, 1, 2, 3

WARP = 32
RESULT, SENDERS = WARP, WARP + 1
BALLOT = SENDERS + 7 * LANES
NO_VOTE = 2**31 - 1
LABEL_BITS = 15

device_function = cuda.jit(device=True)


@device_function
def block_least(value: int, ballot: OnCard) -> int:
    """The least of all threads' values. The ballot's first WARP entries are NO_VOTE before and after."""
    thread = cuda.threadIdx.x
    cuda.atomic.min(ballot, thread % WARP, value)
    cuda.syncthreads()
    if thread == 0:
        found = narrow(NO_VOTE)
        for slot in range(WARP):
            found, ballot[slot] = least(found, ballot[slot]), NO_VOTE
        ballot[RESULT] = found
    cuda.syncthreads()
    return ballot[RESULT]


@device_function
def spatial_message(labels: Labels, shifts: tuple, weight: int, board: OnCard) -> None:
    """From COSTS to MESSAGE, one axis at a time. With a thread for each label, trying a whole line is quickest."""
    count = labels.places.shape[1]
    for axis, source, result in ((0, COSTS, SPARE), (1, SPARE, COSTS), (2, COSTS, MESSAGE)):
        stride = narrow(labels.strides[axis])
        for label in range(cuda.threadIdx.x, labels.real, cuda.blockDim.x):
            place = labels.places[axis, label]
            at, away, best = sub(source * count + label, mul(place, stride)), add(place, shifts[axis]), narrow(CAP)
            for _ in range(narrow(labels.sizes[axis])):
                best = least(best, add(board[at & 0xFFFF], mul(distance(away, 0), weight)))
                at, away = add(at, stride), sub(away, 1)
            board[result * count + label] = best
        cuda.syncthreads()


@device_function
def _choose_senders(problem: Problem, labels: Labels, sender: tuple, first: int, weight: int, shared: tuple) -> None:
    """Put in the ballot each lane's most promising label of a group, with a cost of -1 if it is not worth hearing."""
    (board, ballot), thread, count = shared, cuda.threadIdx.x, labels.places.shape[1]
    for label in range(first + thread, min(first + labels.group, count), cuda.blockDim.x):
        score = promise(board[COSTS * count + label], board[SPARE * count + label])
        cuda.atomic.min(ballot, label % LANES, narrow(score << LABEL_BITS | label))
    cuda.syncthreads()
    if thread < LANES:
        best = narrow(NO_VOTE)
        for lane in range(LANES):
            best = least(best, ballot[lane])
        label, at = ballot[thread] & (1 << LABEL_BITS) - 1, SENDERS + 7 * thread
        heard = shift_down(ballot[thread], LABEL_BITS) <= shift_down(best, LABEL_BITS) + labels.margin
        ballot[at] = narrow(board[COSTS * count + label]) if heard else -1
        ballot[at + 1], ballot[at + 2], ballot[at + 3] = shades_of(problem, labels, sender, label)
        ballot[at + 4], ballot[at + 5], ballot[at + 6] = weighted_label(labels, label, (0, 0, 0), weight)
    cuda.syncthreads()
    if thread < LANES:
        ballot[thread] = NO_VOTE


@device_function
def temporal_message(problem: Problem, labels: Labels, ends: tuple, edge: tuple, shifts: tuple, shared: tuple) -> None:
    """From COSTS, and the receiver's reply in SPARE, to MESSAGE. `ends` are the sender and the receiver."""
    (sender, receiver), (weight, alpha, limit), (board, ballot) = ends, edge, shared
    count, lowest = labels.places.shape[1], narrow(FULL)
    for first in range(0, count, labels.group):
        _choose_senders(problem, labels, sender, first, weight, shared)
        for label in range(cuda.threadIdx.x, count, cuda.blockDim.x):
            own, here = shades_of(problem, labels, receiver, label), weighted_label(labels, label, shifts, weight)
            best = narrow(board[MESSAGE * count + label] if first else FULL)
            for kind in range(0 if first else 2):
                kin = label + kin_shift(labels, shifts, kind * (receiver[0] - sender[0]))
                if 0 <= kin < count:
                    change = change_cost(shades_of(problem, labels, sender, kin), own, alpha, limit)
                    moved = smoothness_cost(here, weighted_label(labels, kin, (0, 0, 0), weight))
                    best = lesser(best, plus(board[COSTS * count + kin], plus(change, moved)))
            for lane in range(LANES):
                at = SENDERS + 7 * lane
                if ballot[at] >= 0:
                    change = change_cost((ballot[at + 1], ballot[at + 2], ballot[at + 3]), own, alpha, limit)
                    moved = smoothness_cost(here, (ballot[at + 4], ballot[at + 5], ballot[at + 6]))
                    best = lesser(best, plus(ballot[at], plus(change, moved)))
            board[MESSAGE * count + label], lowest = best, lesser(lowest, best)
        cuda.syncthreads()
    floor = block_least(lowest, ballot)
    for label in range(cuda.threadIdx.x, count, cuda.blockDim.x):
        board[MESSAGE * count + label] = lesser(minus(board[MESSAGE * count + label], floor), CAP)
