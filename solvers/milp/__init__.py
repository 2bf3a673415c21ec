"""The mixed-integer program: its Pyomo model, the HiGHS adapter, and why no roster is legal."""

import sys
from types import ModuleType

import scipy  # noqa: F401

# Once it sees SciPy, Pyomo imports these for its other users, which takes longer than most solves. It finds
# placeholders instead. SciPy still loads the real ones for whoever asks.
_UNUSED = [name for name in ("scipy.stats", "scipy.integrate", "scipy.spatial") if name not in sys.modules]
sys.modules.update({name: ModuleType(name) for name in _UNUSED})
try:
    import pyomo.common.dependencies  # noqa: F401
finally:
    for _name in _UNUSED:
        del sys.modules[_name]
