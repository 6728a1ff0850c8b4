"""The libraries that mdcore needs, as its own package lists them."""

import re
import sys
from importlib.metadata import distributions


def pip_install(package: str, *options: str) -> str:
    """The command that gives this Python a version of the package that mdcore was tested with."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    needs = (need.partition(";")[0].strip() for it in distributions(name="mdcore") for need in it.requires or ())
    wanted = next((need for need in needs if re.match(rf"{package}[<>]", need, re.IGNORECASE)), package)
    return " ".join([python, "-m pip install", *options, f'"{wanted}"'])
