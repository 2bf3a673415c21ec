"""SciPy's ``linear_sum_assignment``, without the rest of ``scipy.optimize``, which is slow to load."""

from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from typing import Any

import scipy

_spec = PathFinder.find_spec("scipy.optimize._lsap", [f"{scipy.__path__[0]}/optimize"])
_home: Any = module_from_spec(_spec) if _spec else scipy.optimize  # a later SciPy may move it
if _spec and _spec.loader:
    _spec.loader.exec_module(_home)

linear_sum_assignment = _home.linear_sum_assignment
