"""Every page of the war room in a real browser, on real clubs."""

import json
import re
import signal
import subprocess
import sys

from playwright.sync_api import expect

from tests.support.room import serving
from tests.support.room_pages import fill, go, names, settled, shows


def tour(page, club, rival, own_man, their_man):
    """Every part, on a real club. Events come last, since each has the board priced again."""
    shows(
        page,
        ".figures",
        re.compile(r"Playoff odds.*% \(\d+ to \d+%\).*with no signings.*left of a .*the tax line", re.S),
    )
    shows(page, "#signings td.key", "$")
    settled(page)
    target, price = (
        names(page, "#signings")[0],
        page.locator("#signings td.key").first.inner_text().split()[0],
    )

    go(page, "Board")
    shows(page, "#targets tbody tr", "pts")
    expect(page.locator("#free >> text=Pricing…")).to_have_count(0)
    settled(page)
    page.fill("#filters [name=name]", target)
    shows(page, "#free tbody tr:visible", re.compile(rf"in the plan.*{re.escape(price)}.*pts", re.S))
    page.click(f"#free >> text={target}")
    expect(page.locator("#terms tbody tr")).to_have_count(7)
    for part, words in (
        ("#contract", "guaranteed"),
        ("#time", "He plays"),
        ("#without", "With him the plan has"),
    ):
        shows(page, part, words)
    settled(page)
    page.keyboard.press("/")
    page.keyboard.type(f"{own_man}\n")
    shows(page, "#record", re.compile(r"AVG.*Forecast", re.S))
    shows(page, "#terms", "extension")
    shows(page, "#without", "if he cannot play for us")
    settled(page)

    go(page, "Roster")
    shows(page, "#depth", target)
    assert page.locator(".diamond .card").count() == 8
    shows(page, "#payroll", re.compile("Tax line.*under", re.S))
    settled(page)

    go(page, "League")
    expect(page.locator("#standings tbody tr")).to_have_count(30)
    shows(page, "#club", own_man)
    page.click(f"#standings >> text={rival}")
    shows(page, "#club", their_man)
    settled(page)
    page.click("text=Trade with them")
    for man in (their_man, own_man):
        page.locator(".picker label", has_text=man).click()
    page.click("text=Judge it")
    shows(page, "#judged", re.compile(rf"Our (gain|loss).*{their_man}.*Their (gain|loss).*{own_man}", re.S))
    settled(page)
    built = page.url
    page.fill("#asking [name=target]", their_man)
    page.select_option("#asking [name=count]", "1")
    page.click("text=Find trades")
    shows(page, "#ideas .deal", their_man)
    settled(page)

    go(page, "What if")
    page.select_option("#suppose select", "ban")
    page.fill("#whom input", target)
    page.click("text=Try it")
    shows(page, "#recorded tr:has(.tag)", "out in the what-if")
    assert target in names(page, "#recorded")
    assert target not in names(page, "#supposed")
    settled(page)

    page.goto(built)
    page.click("text=We made this trade")
    fill(page)
    shows(page, "#latest", f"We traded {own_man}")
    go(page, "Ledger")
    shows(page, "#events", re.compile(r"\d% to \d"))
    expect(page.locator(".trend circle")).to_have_count(2)
    settled(page)
    page.keyboard.press("u")
    fill(page)
    shows(page, "#events", "Undone")
    assert page.inner_text("h1").endswith(club)


def test_the_demo_from_the_command_line(tabs, tmp_path):
    command = [
        sys.executable,
        "-m",
        "hotstove",
        "serve",
        "--team",
        "BOS",
        "--season",
        "2015",
        "--port",
        "0",
        "--no-browser",
    ]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            url = server.stdout.readline()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\n", url)
            with tabs(url.strip()) as page:
                ledger = tmp_path.resolve() / "bos-2015-war-room/scenario.ledger.jsonl"
                shows(page, "#kept", str(ledger))
                tour(page, "Boston Red Sox, 2015", "Philadelphia Phillies", "Mike Napoli", "Chase Utley")
        finally:
            server.send_signal(signal.SIGINT)
            out, err = server.communicate()
    assert (server.returncode, out, str(ledger) in err, "Traceback" in err) == (0, "", True, False)
    assert [json.loads(line)["event"] for line in ledger.read_text().splitlines()] == ["trade", "undo"]


def test_seattle_in_2026(tabs, tmp_path, shared):
    folder = shared / "data/this-winter"
    files = {
        "projections": sorted(folder.glob("projections/steamer_2026_*")),
        "roster": [
            *sorted(folder.glob("rosterresource/*.json.gz")),
            *folder.glob("rosterresource/six_*.csv"),
        ],
    }
    keys = "".join(f"{key} = {json.dumps(list(map(str, paths)))}\n" for key, paths in files.items())
    (path := tmp_path / "scenario.toml").write_text(f'team = "SEA"\nseason = 2026\nbudget = "$30M"\n{keys}')
    with serving(path) as room, tabs(room.url) as page:
        tour(page, "Seattle Mariners, 2026", "St. Louis Cardinals", "J. P. Crawford", "Lars Nootbaar")
