import re
from pathlib import Path

import solvers

WORDS = re.compile(
    r"baseball|hockey|soccer|sports\b|mlb|nhl|classic25|pitch|hitter|catcher|bullpen|\binning|goalie|skater|defencem",
    re.IGNORECASE,
)


def test_no_solver_names_a_sport():
    paths = sorted(Path(solvers.__file__).parent.rglob("*.py"))
    assert len(paths) > 3
    assert {path.name: words for path in paths if (words := WORDS.findall(path.read_text("utf-8")))} == {}
