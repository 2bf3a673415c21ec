"""How kernels are compiled and spread over threads.

A kernel and the kernels it calls stay in one file: numba's cache does not notice edits to another.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])
Job = TypeVar("Job")
Answer = TypeVar("Answer")


def kernel(**options: Any) -> Callable[[Function], Function]:
    """``numba.njit`` that releases the GIL, and is cached wherever a cache can be written."""
    options = {"nogil": True, "error_model": "numpy", **options}

    def compile_(function: Function) -> Function:
        try:
            return cast(Function, numba.njit(cache=True, **options)(function))
        except RuntimeError:  # numba found no writable folder
            return cast(Function, numba.njit(**options)(function))

    return compile_


def num_threads() -> int:
    """The number of cores, or ``NUMBA_NUM_THREADS``."""
    return int(numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]


def in_threads(
    work: Callable[[Job], Answer], jobs: Sequence[Job], threads: int | None = None
) -> list[Answer]:
    """Maps ``work`` over ``jobs`` in order.

    Plain threads around GIL-free kernels compile faster than ``prange`` and survive a fork.
    """
    threads = min(threads or num_threads(), len(jobs))
    if threads <= 1:
        return [work(job) for job in jobs]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, jobs))
