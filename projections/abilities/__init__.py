"""Team abilities from run differentials. Names load on first use, so season totals cost no import of numba."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
