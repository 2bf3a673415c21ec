"""How results show in a notebook and turn into DataFrames."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


class Tabular(ABC):
    @abstractmethod
    def records(self) -> list[dict[str, Any]]:
        """One plain dictionary for each row."""

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.records())

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(index=False, na_rep="", float_format=_number)


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
