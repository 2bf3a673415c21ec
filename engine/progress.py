"""How long work reports itself without printing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, int | None, int | None], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(task: str, done: int | None = None, total: int | None = None) -> None:
    """Tells whoever listens what is being done now."""
    if listener := _listener.get():
        listener(task, done, total)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Sends the reports made inside the block to ``listener``. ``None`` silences inner steps."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
