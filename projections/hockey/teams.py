"""Clubs' codes."""

import pandas as pd

# MoneyPuck's older spellings, and clubs that moved.
_LATER_CODES = {"L.A": "LAK", "N.J": "NJD", "S.J": "SJS", "T.B": "TBL", "PHX": "ARI", "ATL": "WPG"}


def team_code(code: str) -> str:
    return _LATER_CODES.get(code.upper(), code.upper())


def team_codes(codes: pd.Series) -> pd.Series:
    return codes.map({code: team_code(code) for code in codes.dropna().unique()})


def is_same_club(codes: pd.Series, others: pd.Series) -> pd.Series:
    # Utah took over Arizona's players in 2024.
    return codes.replace("UTA", "ARI") == others.replace("UTA", "ARI")
