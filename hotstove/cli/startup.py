"""Shortens a command's start and end. The process is ours, so it can be tuned as a user's program cannot."""

import atexit
import gc
from collections.abc import Callable
from functools import cache


@cache
def tune_process() -> None:
    # By default the collector sweeps the libraries' objects again and again while they load, and on the way out.
    gc.set_threshold(1_000_000)  # more than they all make
    gc.callbacks.append(lambda *_: gc.set_threshold(100_000))
    atexit.register(gc.freeze)


def on_a_deep_stack(work: Callable[[], object]) -> None:
    """Python takes its stack from the system in small chunks, and hands each back as soon as it is empty.

    A loop that calls across a chunk's edge pays for both at every turn. A huge frame brings a chunk with room to spare.
    """
    work()


on_a_deep_stack.__code__ = on_a_deep_stack.__code__.replace(co_stacksize=2**15)
