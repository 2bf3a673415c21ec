"""Players' names and birth dates, from MoneyPuck's lookup or the NHL's lists of players."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from projections.files import Column, read_table

_COLUMNS = (
    Column("playerId", kind="integer", required=True),
    Column("name", kind="name"),
    Column("firstName"),
    Column("lastName"),
    Column("birthDate", kind="date"),
)


def _read_file(path: Path) -> pd.DataFrame:
    table = read_table(path, _COLUMNS)
    table.require("name", "lastName", "birthDate")
    rows = table.frame
    name = rows.name.fillna(rows.firstName + " " + rows.lastName).fillna(rows.lastName)
    return pd.DataFrame({"id": rows.playerId, "name": name, "born": rows.birthDate})


def read_people(paths: Sequence[Path]) -> pd.DataFrame:
    """``name`` and ``born`` by id. The first file that knows a fact gives it."""
    if not paths:
        return pd.DataFrame({"name": pd.Series(dtype="str"), "born": pd.Series(dtype="datetime64[us]")})
    return pd.concat(map(_read_file, paths)).groupby("id").first()
