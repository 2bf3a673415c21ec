"""Whom to sign to reach the playoffs, how sure that is, and what each player is worth to this club."""

import lazy_loader

# The public names stand in __init__.pyi and load on first use, which keeps `hotstove --help` instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
