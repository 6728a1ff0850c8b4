"""32-bit arithmetic. numba widens every sum to 64 bits, which halves the pixels that one vector instruction handles."""

import numpy as np

from mdcore.compute.jit import inline


@inline
def narrow(value: int) -> int:
    return np.int32(value)  # type: ignore[return-value]


@inline
def add(first: int, second: int) -> int:
    return narrow(narrow(first) + narrow(second))


@inline
def sub(first: int, second: int) -> int:
    return narrow(narrow(first) - narrow(second))


@inline
def mul(first: int, second: int) -> int:
    return narrow(narrow(first) * narrow(second))


@inline
def shift_down(value: int, bits: int) -> int:
    return narrow(narrow(value) >> bits)


@inline
def least(first: int, second: int) -> int:
    return min(narrow(first), narrow(second))


@inline
def most(first: int, second: int) -> int:
    return max(narrow(first), narrow(second))


@inline
def clamp(value: int, low: int, high: int) -> int:
    return least(most(value, low), high)


@inline
def distance(first: int, second: int) -> int:
    return narrow(abs(sub(first, second)))


@inline
def level(word: int, channel: int) -> int:
    """One channel of a guide pixel."""
    return narrow(shift_down(word, 10 * channel) & 1023)


@inline
def byte(word: int, channel: int) -> int:
    """One channel of an 8-bit RGBA pixel."""
    return narrow(shift_down(word, 8 * channel) & 255)


@inline
def to_word(red: int, green: int, blue: int) -> int:
    return narrow(clamp(red, 0, 1023) | clamp(green, 0, 1023) << 10 | clamp(blue, 0, 1023) << 20)
