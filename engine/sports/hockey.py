"""The National Hockey League: positions, lines and pairs, divisions, the cap and contracts, by season.

A season goes by the year in which it starts, and time is in minutes over 82 games.
"""

from dataclasses import replace

from engine.model.errors import InputError
from engine.model.money.finances import Finances
from engine.model.money.win_price import WinPrice
from engine.model.rules import ExitRules, Position, PositionGroup, Role, Rules, Slot, Standings

FIRST_SEASON = 2013
LAST_AGREED_SEASON = 2027
GAMES = 82

WINGS = ("LW", "RW")
FORWARDS = ("C", *WINGS)
GROUPS = (
    PositionGroup(("F",), FORWARDS),
    PositionGroup(("W",), WINGS),
    PositionGroup(("L",), ("LW",)),
    PositionGroup(("R",), ("RW",)),
    PositionGroup(("LD", "RD"), ("D",)),
)

POSITIONS = (
    Position("C", "centre", "min", 1100, 200, 1850, 3, covers=WINGS),
    Position("LW", "left wing", "min", 1050, 200, 1850, 3, covers=WINGS),
    Position("RW", "right wing", "min", 1050, 200, 1850, 3, covers=WINGS),
    Position("D", "defenceman", "min", 1350, 200, 2200, 3),
    Position("G", "goalie", "min", 2200, 300, 4100, 4),
)

# Penalties take more from defencemen than overtime adds, so a pair's minutes fall short of 2 x 60 a game.
ROLES = (*(Role(name, name, 4930) for name in FORWARDS), Role("D", "D", 9560), Role("G", "G", 4930))

# The most minutes a game that are planned on each line, on each pair, and in goal.
_LINES = (22.0, 18.0, 15.5, 12.5)
_PAIRS = (26.0, 21.5, 18.0)
_STARTER, _BACKUP = 48.0, 30.0

SLOTS = (
    *(
        slot
        for line, minutes in enumerate(_LINES, 1)
        for slot in (
            Slot(f"line {line} C", 1, ("C",), max_time=GAMES * minutes, unit=f"Line {line}"),
            Slot(f"line {line} W", 2, (*WINGS, "C"), max_time=GAMES * minutes, unit=f"Line {line}"),
        )
    ),
    *(
        Slot(f"pair {pair}", 2, ("D",), max_time=GAMES * minutes, unit=f"Pair {pair}")
        for pair, minutes in enumerate(_PAIRS, 1)
    ),
    Slot("starter", 1, ("G",), max_time=GAMES * _STARTER, unit="Goalies"),
    Slot("backup", 1, ("G",), max_time=GAMES * _BACKUP, unit="Goalies"),
    Slot("extra F", 3, FORWARDS, optional=3, max_time=GAMES * _LINES[-1], unit="Extras"),
    Slot("extra D", 3, ("D",), optional=3, max_time=GAMES * _PAIRS[-1], unit="Extras"),
    Slot("extra G", 1, ("G",), optional=1, max_time=GAMES * _BACKUP, unit="Extras"),
)

# Measured on real clubs up to 2022-23 by ``python -m benchmarks constants.hockey_clubs``. The baseline is for
# a user's own table, and assumes that an average roster has 23 WAR.
GOALS_PER_WIN = 6.2
STANDINGS = Standings("points", baseline=46.0, per_war=2.0, luck_sd=6.0, most=2 * GAMES, playoff_line=92.0)
OVERTIME_SHARE = 0.225
_CAP_SHARE_PER_WIN = 0.035
# Assumed, for the seasons beyond a contract's first. The cap grew by 4% a year from 2013-14 to 2027-28.
_CAP_GROWTH = 0.04

# Ages are counted on 1 February. The league's limits on age apply on the 30 June before.
SINCE_JUNE = 7 / 12
FREE_AGENT_AGE, FREE_AGENT_SEASONS = 27 + SINCE_JUNE, 7
_YOUNG_BUYOUT_AGE = 26 + SINCE_JUNE
_WAIVER_AGE = 23 + SINCE_JUNE  # roughly: the rule goes by age at signing, and by games played
_BURIED_BEYOND_MINIMUM = 375_000
_MOST_OF_CAP = 0.2
# From each season on, the longest contract that a free agent can sign. His own club may give him a season more.
_LONGEST_TERMS = {2013: 7, 2027: 6}

_DIVISIONS = {
    ("East", "Atlantic"): "BOS BUF DET FLA MTL OTT TBL TOR",
    ("East", "Metropolitan"): "CAR CBJ NJD NYI NYR PHI PIT WSH",
    ("West", "Central"): "CHI COL DAL MIN NSH STL UTA WPG",
    ("West", "Pacific"): "ANA CGY EDM LAK SEA SJS VAN VGK",
}
_JOINED = {"VGK": 2017, "SEA": 2021}
_REGIONAL_SEASON, _FIRST_IN_UTAH = 2020, 2024

# From each season on: the cap and the floor in $M.
_PAYROLL_RANGES = {
    2013: (64.3, 44.0), 2014: (69.0, 51.0), 2015: (71.4, 52.8), 2016: (73.0, 54.0), 2017: (75.0, 55.4),
    2018: (79.5, 58.8), 2019: (81.5, 60.2), 2022: (82.5, 61.0), 2023: (83.5, 61.7), 2024: (88.0, 65.0),
    2025: (95.5, 70.6), 2026: (104.0, 76.9), 2027: (113.5, 83.9),
}  # fmt: skip
_MINIMUM_SALARIES = {
    2013: 550_000, 2015: 575_000, 2017: 650_000, 2019: 700_000, 2021: 750_000, 2023: 775_000, 2026: 850_000,
    2027: 900_000, 2028: 950_000, 2029: 1_000_000,
}  # fmt: skip
_SHORT_SEASONS = {2012: 48, 2019: 70, 2020: 56}


def _in_force(seasons: dict, season: int) -> int:
    if season < FIRST_SEASON:
        raise InputError(f"The nhl rules start in {FIRST_SEASON}, not {season}. Choose a later season.")
    return max(start for start in seasons if start <= season)


def scheduled_games(season: int) -> int:
    return 84 if season >= 2026 else GAMES


def games_played(season: int) -> int:
    """The games that a club played, on average."""
    return _SHORT_SEASONS.get(season, scheduled_games(season))


def code_in(season: int, club: str) -> str:
    """Utah took over Arizona's players, so either code means the one of the two that played that season."""
    return club if club not in ("ARI", "UTA") else "UTA" if season >= _FIRST_IN_UTAH else "ARI"


def divisions(season: int) -> dict[str, tuple[str, str]]:
    """Each club's conference and division. There were no conferences in 2020-21."""
    places = {club: place for place, clubs in _DIVISIONS.items() for club in clubs.split()}
    if season < _JOINED["SEA"]:
        places["UTA"] = places["SEA"]
    playing = (club for club in places if _JOINED.get(club, 0) <= season != _REGIONAL_SEASON)
    return {code_in(season, club): places[club] for club in playing}


def minimum_salary(season: int) -> float:
    return float(_MINIMUM_SALARIES[_in_force(_MINIMUM_SALARIES, season)])


def buried_relief(season: int) -> float:
    return minimum_salary(season) + _BURIED_BEYOND_MINIMUM


def payroll_range(season: int) -> tuple[float, float]:
    """The cap and the floor, in dollars."""
    cap, floor = _PAYROLL_RANGES[_in_force(_PAYROLL_RANGES, season)]
    return round(cap * 1e6, 0), round(floor * 1e6, 0)


def maximum_salary(season: int) -> float:
    return round(_MOST_OF_CAP * payroll_range(season)[0], 0)


def longest_term(season: int, is_own: bool) -> int:
    return _LONGEST_TERMS[_in_force(_LONGEST_TERMS, season)] + is_own


def finances(season: int) -> Finances:
    cap, floor = payroll_range(season)
    least, per_win = minimum_salary(season), round(_CAP_SHARE_PER_WIN * cap, -5)
    price = WinPrice((0, 1), (least, least + per_win), _CAP_GROWTH)
    return Finances(cap=cap, floor=floor, dollars_per_win=per_win, win_price=price)


def nhl(season: int = 2025) -> Rules:
    """Twelve forwards, six defencemen, two goalies and up to three more."""
    length = scheduled_games(season) / GAMES
    scaled: dict = {
        name: round(length * getattr(STANDINGS, name), 6)
        for name in ("baseline", "per_war", "most", "playoff_line")
    }
    return Rules(
        "nhl",
        POSITIONS,
        SLOTS,
        ROLES,
        replace(STANDINGS, **scaled),
        min_size=20,
        max_size=23,
        sunk_salaries=False,
        minimum_salary=minimum_salary(season),
        sport="hockey",
        groups=GROUPS,
        exits=ExitRules(
            buried_relief(season), 2 / 3, 1 / 3, _YOUNG_BUYOUT_AGE, _WAIVER_AGE, minimum_salary(season)
        ),
    )
