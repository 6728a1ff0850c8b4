from .api import Result as Result
from .api import apply as apply
from .api import denoise as denoise
from .errors import MdcoreError as MdcoreError
from .frames.footage import Footage as Footage
from .geometry import Box as Box
from .light.gain import Gain as Gain
from .light.gain import relit as relit
from .settings import Resources as Resources
from .settings import Settings as Settings
from .solvers.protocol import Solved as Solved
from .solvers.solve import make_plan as make_plan
from .solvers.solve import solve as solve

__version__: str
