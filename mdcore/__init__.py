"""Remove short-term jitter from time-lapses by rearranging their own pixels."""

import lazy_loader

__version__ = "0.4.0"

# The names are listed in __init__.pyi and loaded on first use, so that `mdcore --help` never waits for numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
