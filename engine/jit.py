"""How kernels are compiled and spread over threads.

A kernel and the kernels it calls stay in one file: numba's cache does not notice edits to another.
"""

import pickle
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, cgutils, codegen, compiler, registry, serialize, types
from numba.core.extending import intrinsic
from numba.core.runtime import rtsys

from engine.progress import present_check

Function = TypeVar("Function", bound=Callable[..., Any])
Job = TypeVar("Job")
Answer = TypeVar("Answer")

_CACHE_LINE = 64


class _WithChecksum(caching.CompileResultCacheImpl):
    """Damaged machine code can still unpickle, and would then crash. zlib notices the damage."""

    def reduce(self, compiled: Any) -> bytes:
        return zlib.compress(serialize.dumps(super().reduce(compiled)), level=1)

    def rebuild(self, target_context: Any, payload: bytes) -> Any:
        return super().rebuild(target_context, pickle.loads(zlib.decompress(payload)))


class _Cache(caching.FunctionCache):
    """numba's cache, except that a file which cannot be read or written only costs a compilation."""

    _impl_class = _WithChecksum

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba's own method first imports all that a compilation would need. Machine code needs only the runtime.
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


class _Part(codegen.JITCodeLibrary):
    """A kernel's code as its callers link it in. They optimise it with their own, and make the machine code.

    numba would do both for the part too, and again at each level of calls, which takes most of a compilation.
    """

    codegen = SimpleNamespace(set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _PartCompiler(compiler.Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Part(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _PartDispatcher(registry.CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        """numba would compile another version for each constant that a caller passes."""
        return super().get_call_template([types.unliteral(argument) for argument in args], kws)


class _Kernel(registry.CPUDispatcher):
    """Python calls this, and other kernels see only its ``part``."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        bare = {**options, "no_cpython_wrapper": True}
        self.part = _PartDispatcher(function, targetoptions=bare, pipeline_class=_PartCompiler)
        super().__init__(function, targetoptions=options)

    @property
    def _numba_type_(self) -> Any:
        return self.part._numba_type_


def kernel(**options: Any) -> Callable[[Function], Function]:
    """``numba.njit`` that releases the GIL, and is cached wherever a cache can be written."""
    options = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}

    def compile_(function: Function) -> Function:
        compiled: Any = _Kernel(function, options)
        with suppress(RuntimeError):  # numba found no writable folder
            compiled._cache = _Cache(function)  # all that cache=True does
        return cast(Function, compiled)

    return compile_


def _scratch(_: Any, shape: Any, dtype: Any) -> Any:
    """``np.empty`` for a kernel's vector loops. The shape is a tuple.

    The array starts on a cache line, so no vector straddles two. The compiler learns that it overlaps no other
    array, which it would otherwise test before each loop.
    """
    kind = types.Array(dtype.dtype, len(shape), "C")

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        from numba.np.arrayobj import _empty_nd_impl, _parse_shape

        aligned = context.subtarget(get_preferred_array_alignment=lambda _: _CACHE_LINE)
        array = _empty_nd_impl(aligned, builder, kind, _parse_shape(context, builder, shape, arguments[0]))
        signature = cgutils.ir.FunctionType(cgutils.voidptr_t, [cgutils.voidptr_t])
        data_of = cgutils.get_or_insert_function(builder.module, signature, "NRT_MemInfo_data")
        data_of.return_value.add_attribute("noalias")
        array.data = builder.bitcast(builder.call(data_of, [array.meminfo]), array.data.type)
        return array._getvalue()

    return kind(shape, dtype), build


scratch: Any = intrinsic(_scratch)


def num_threads() -> int:
    """The number of cores, or ``NUMBA_NUM_THREADS``."""
    return int(numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]


def in_threads(
    work: Callable[[Job], Answer], jobs: Sequence[Job], threads: int | None = None
) -> list[Answer]:
    """Maps ``work`` over ``jobs`` in order.

    Plain threads around GIL-free kernels compile faster than ``prange`` and survive a fork.
    """
    threads, check = min(threads or num_threads(), len(jobs)), present_check()

    def checked(job: Job) -> Answer:
        check()
        return work(job)

    if threads <= 1:
        return list(map(checked, jobs))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(checked, jobs))
