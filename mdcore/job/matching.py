"""Line up a mask or another layer with a job's frames."""

from collections.abc import Mapping

from mdcore.media.clip import Clip


def match_frames(other: Clip, own_numbers: Mapping[int, int], output_numbers: range, is_movie: bool) -> dict[int, int]:
    """For each output number that `other` has a frame for, that frame's index.

    `own_numbers` are those of the job's input by output number, as far as they are known. Numbers decide where they
    can, and otherwise an equal length does.
    """
    theirs = {number: index for index, number in enumerate(other.numbers or ())}
    by_number = {output: theirs[own] for output, own in own_numbers.items() if own in theirs}
    if (own_numbers and len(by_number) == len(own_numbers)) or len(other) != len(output_numbers):
        return by_number
    numbers_differ_in_kind = not by_number or is_movie or other.source.movie or list(theirs) == list(output_numbers)
    return dict(zip(output_numbers, range(len(other)), strict=True)) if numbers_differ_in_kind else by_number
