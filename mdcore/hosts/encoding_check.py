"""Lets a host ask whether mdcore knows a colour space, before it spends a long render on the input."""

import sys

from mdcore.errors import MdcoreError
from mdcore.job.displays import emit
from mdcore.media.colour import named_tone

if __name__ == "__main__":
    try:
        named_tone(sys.argv[1])
    except MdcoreError as error:
        emit("error", message=str(error))
    else:
        emit("done")
