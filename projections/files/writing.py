"""Writes tables so that text stays text in a spreadsheet, and no file is ever half written."""

import errno
import io
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from engine.model.errors import InputError
from projections.files.cells import NEEDS_GUARD

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_SHEET_ROWS = 1_048_575
_SUFFIXES = (".csv", ".xlsx", ".parquet")


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A path to write to. The file takes the place of ``path`` only if the block ends well."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".draft-") as folder:
            draft = Path(folder, path.name)
            yield draft
            if path.exists():
                draft.chmod(path.stat().st_mode)
            draft.replace(path)
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        fault = (
            "the disk is full. Free some space" if is_full else f"{error.strerror or error}. Check the folder"
        )
        raise InputError(f"{path} was not written: {fault}, and try again.") from None


def write_table(frame: pd.DataFrame, path: str | Path | None = None, *, overwrite: bool = False) -> None:
    """Writes CSV to stdout, or the format that the suffix names: csv (also .csv.gz), xlsx or parquet.

    In CSV, text such as ``=1+1`` gets an apostrophe before it, which the readers take off again. An
    existing file is an ``InputError`` unless ``overwrite`` is set.
    """
    if path is None:
        sys.stdout.write(_csv(frame))
        return
    path = Path(path)
    suffix = Path(re.sub(r"(?<=csv)\.(gz|bz2|xz|zip)$", "", path.name.lower())).suffix
    if suffix not in _SUFFIXES:
        raise InputError(f"{path}: end the name with .csv, .xlsx or .parquet.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} already exists. Delete it, or choose another name.")
    if suffix == ".xlsx" and len(frame) > _SHEET_ROWS:
        raise InputError(f"{path}: a sheet holds {_SHEET_ROWS:,} rows. Write .csv or .parquet.")
    with drafting(path.resolve()) as draft:
        if suffix == ".parquet":
            frame.to_parquet(draft, index=False)
        elif suffix == ".xlsx":
            draft.write_bytes(_workbook(frame))
        else:
            from fsspec.implementations.local import LocalFileSystem  # slow to load

            text = _csv(frame)
            with LocalFileSystem().open(str(draft), "wb", compression="infer") as file:
                # Without a byte-order mark, Excel shows accents wrongly.
                file.write(text.encode("utf-8" if text.isascii() else "utf-8-sig"))


def _printable(text: str) -> str:
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def _with_text(frame: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    def cell(value: Any) -> Any:
        return change(value) if isinstance(value, str) else value

    changed = frame.copy()
    for name in frame.select_dtypes(exclude=["number", "bool", "datetime"]):
        changed[name] = pd.Series(map(cell, frame[name].tolist()), frame.index, dtype=object)
    return changed.rename(columns=cell)


def _csv(frame: pd.DataFrame) -> str:
    guarded = _with_text(frame, lambda text: _printable(f"'{text}" if re.match(NEEDS_GUARD, text) else text))
    return guarded.to_csv(index=False, lineterminator="\n")


def _workbook(frame: pd.DataFrame) -> bytes:
    with pd.ExcelWriter(contents := io.BytesIO(), "openpyxl") as book:
        _with_text(frame, _printable).to_excel(book, sheet_name="hotstove", index=False)
        for row in book.sheets["hotstove"]:
            for cell in row:
                if cell.data_type in ("f", "e"):  # text that looks like a formula, or like #N/A
                    cell.data_type = "s"
    return contents.getvalue()
