from .results import Sweep as Sweep
from .run import sweep as sweep
