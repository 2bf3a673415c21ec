import importlib.util
import sys

import numpy as np
import pytest

from engine.jit import kernel, scratch

SOURCE = "from engine.jit import kernel\n\n\n@kernel()\ndef double(number):\n    return 2 * number\n"


def overwritten(content):
    third = len(content) // 3
    return content[:third] + bytes(64) + content[third + 64 :]


@pytest.mark.parametrize("suffix", ["nbc", "nbi"])
@pytest.mark.parametrize("damaged", [lambda content: content[:100], lambda _: b"", overwritten])
def test_a_damaged_cache_file_is_made_again(tmp_path, monkeypatch, suffix, damaged):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    (source := tmp_path / "doubling.py").write_text(SOURCE)

    def is_served_from_the_cache():
        spec = importlib.util.spec_from_file_location("doubling", source)
        monkeypatch.setitem(sys.modules, "doubling", module := importlib.util.module_from_spec(spec))
        spec.loader.exec_module(module)
        assert module.double(21) == 42
        return bool(module.double.stats.cache_hits)

    assert not is_served_from_the_cache()
    (path,) = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(damaged(path.read_bytes()))
    assert not is_served_from_the_cache()
    assert is_served_from_the_cache()


@kernel()
def _scaled(values, factor):
    return values * factor


@kernel()
def _both(values):
    return _scaled(values, 2) + _scaled(values, 3)


def test_a_kernel_serves_python_and_other_kernels():
    assert _both.py_func(np.ones(2)).tolist() == _both(np.ones(2)).tolist() == [5, 5]
    assert len(_scaled.part.signatures) <= 1  # none if the caller came from the cache


@kernel()
def _numbered(rows):
    table = scratch((rows, 3), np.int16)
    for row in range(rows):
        for column in range(3):
            table[row, column] = 3 * row + column
    return table


def test_scratch_arrays_start_on_a_cache_line_and_share_no_memory():
    tables = [_numbered(rows) for rows in range(1, 20)]
    for table in tables:
        assert table.ctypes.data % 64 == 0
        assert table.ravel().tolist() == list(range(table.size))
