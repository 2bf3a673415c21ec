"""How a slow result outlasts the process, though the engine touches no file: its caller lends it a store."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# It is given a name, a key, and what to call if it has nothing under them.
Store = Callable[[str, object, Callable[[], Any]], Any]

_store: ContextVar[Store] = ContextVar("store", default=lambda name, key, compute: compute())


def kept(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a pure function of arguments whose ``repr`` spells them out."""

    @wraps(function)
    def recall(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return _store.get()(function.__name__, (args, kwargs), partial(function, *args, **kwargs))

    return recall


@contextmanager
def keeping(store: Store) -> Iterator[None]:
    """Inside the block, ``kept`` functions look in ``store`` first."""
    token = _store.set(store)
    try:
        yield
    finally:
        _store.reset(token)
