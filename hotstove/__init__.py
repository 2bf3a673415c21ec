"""Whom to sign to reach the playoffs, how sure that is, and what each player is worth to this club."""

import ast
from importlib import import_module, resources
from typing import Any

# The public names stand once, in __init__.pyi, and load on first use, which keeps `hotstove --help` instant.
# lazy_loader does the same, but only for names from inside the package.
_HOMES = {
    alias.name: str(line.module)
    for line in ast.parse(resources.files(__name__).joinpath("__init__.pyi").read_text()).body
    if isinstance(line, ast.ImportFrom)
    for alias in line.names
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
