"""The war room in a real browser."""

import csv
import json
import re
import shutil
from pathlib import Path
from urllib.parse import quote, urlsplit

from playwright.sync_api import expect

from hotstove import Market, optimize
from tests.support.browser import NAMES
from tests.support.room import serving
from tests.support.room_pages import fill, go, names, settled, shows
from tests.support.small_market import write_scenario

ROOT = Path(__file__).parents[3]


def test_two_tabs_the_command_line_and_a_restart(tabs, tmp_path, cli):
    path = write_scenario(tmp_path)
    with serving(path) as room, tabs(room.url, 2, "net::ERR_") as (one, other):
        shows(one, ".answer", "Sign A.J. Glove and Catcher 2, for $12.5M")
        shows(one, ".figures", "$2.5M left of a $15M budget")
        shows(
            one,
            "#signings tbody tr",
            re.compile(r"\$12M.*Sign Catcher 1, Shortstop 2; pass on Catcher 2", re.S),
        )

        # One tab has begun to sign him when the other, by keys alone, records that he has gone.
        other.get_by_label("Signed: Catcher 2").click()
        for keys in ("r", "ArrowDown", "Tab", *"glove"):
            one.keyboard.press(keys)
        expect(one.locator("#names option")).to_have_attribute("value", "A.J. Glove")
        one.keyboard.press("Enter")
        shows(one, "dialog .fault", "Did you mean A.J. Glove")
        fill(one, player="A.J. Glove")
        for page in (one, other):
            shows(page, ".answer", "Sign Catcher 1 and Shortstop 2")
            shows(page, "#latest", "In: Catcher 1, Shortstop 2. Out: A.J. Glove, Catcher 2.")
        fill(other, amount="3.5M")
        shows(other, "dialog .fault", "Nothing was recorded. The ledger has changed")
        shows(other, "dialog .fault", "A.J. Glove went elsewhere.")
        assert len(Market(path).log.records()) == 1
        fill(other)
        shows(one, ".answer", "With Catcher 2 signed, sign Shortstop 2, for a total of $8M")
        assert (names(one, "#signings > .scroll"), names(one, "#signed")) == (["Shortstop 2"], ["Catcher 2"])

        # An undo never falls on an event that its user has not seen, however often he presses.
        one.keyboard.press("u")
        answer = cli("market", path, "budget", "6M", "--json").json["recommendation"]
        for page in (one, other):
            shows(page, ".answer", answer)
        for _ in range(2):
            fill(one)
            shows(one, "dialog .fault", "The budget is now $6M.")
        one.keyboard.press("Escape")

        room.should_exit = True
        expect(one.locator(".stale #status")).to_contain_text("The server does not answer")
        assert cli("market", path, "injure", "Shortstop 8", "100%").status == 0
        with serving(path, urlsplit(room.url).port):
            shows(one, ".answer", optimize(path).recommendation)
            shows(other, "#latest", "Shortstop 8 will miss 100% of the season.")
            one.keyboard.press("u")
            fill(one)
            shows(other, "#latest", "The budget is now $6M.")
            other.keyboard.press("7")
            shows(other, "#events", re.compile(r"Undone.*Out: Shortstop 2.*In: Catcher 1, Shortstop 2", re.S))
            expect(other.locator(".trend circle")).to_have_count(4)
            settled(other)


def test_the_board_is_sorted_filtered_and_searched_through_events(tabs, tmp_path):
    path = write_scenario(tmp_path)
    with serving(path) as room, tabs(room.url) as page:
        go(page, "Board")
        shows(page, "#priced", "5 of 5")
        assert names(page) == ["A.J. Glove", "Catcher 2", "Catcher 1", "Shortstop 2", "Shortstop 3"]
        page.get_by_role("button", name="His price").click()
        assert names(page) == ["A.J. Glove", "Catcher 1", "Shortstop 2", "Catcher 2", "Shortstop 3"]
        page.keyboard.press("Enter")
        page.select_option("[name=position]", "SS")
        assert names(page) == ["Shortstop 3", "Shortstop 2", "A.J. Glove"]
        page.select_option("[name=show]", "planned")
        assert names(page) == ["A.J. Glove"]
        page.select_option("[name=show]", "")
        page.fill("[name=id]", "half a na")
        page.fill("#filters [name=name]", "short")
        Market(path).price("s3", "5M")
        shows(page, "#free-s3", "$5M")
        assert names(page) == ["Shortstop 2", "Shortstop 3"]
        expect(page.locator("#filters [name=name]")).to_be_focused()
        assert page.input_value("[name=id]") == "half a na"
        page.keyboard.type("zz")
        expect(page.locator("#nobody")).to_be_visible()


def test_a_what_if_stands_beside_the_plan_until_it_is_recorded(tabs, tmp_path):
    path = write_scenario(tmp_path)
    with serving(path) as room, tabs(room.url) as page:
        go(page, "What if")
        for kind, fields in (
            ("budget", {"amount": "19M"}),
            ("ban", {"player": "Catcher 1"}),
            ("price", {"player": "Shortstop 2", "amount": "7M"}),
            ("lock", {"player": "Shortstop 2"}),
        ):
            page.select_option("#suppose select", kind)
            for name, text in fields.items():
                page.fill(f"#suppose label [name={name}]", text)
            with page.expect_navigation():
                page.click("text=Try it")
        shows(page, "#supposed .answer", "Sign A.J. Glove and Shortstop 2, for $16.5M")
        shows(page, "#recorded .answer", "Sign A.J. Glove and Catcher 2, for $12.5M")
        assert "not recorded" in page.inner_text("#supposed h3")
        assert not path.with_suffix(".ledger.jsonl").exists()
        settled(page)
        go(page, "Plan")
        shows(page, ".answer", "Sign A.J. Glove and Catcher 2")
        go(page, "What if")
        page.click("text=Record as signed")
        fill(page)
        shows(page, "#recorded .answer", "With Shortstop 2 signed")
        expect(page.locator(".suppositions li")).to_have_count(2)
        assert [row["words"] for row in Market(path).log.records()] == ["We signed Shortstop 2 for $7M."]


def test_broken_files_and_a_winter_with_no_plan_leave_the_room_open(tabs, tmp_path):
    path = write_scenario(tmp_path)
    table, ledger = path.with_name("players.csv"), path.with_suffix(".ledger.jsonl")
    rows = table.read_text()
    with serving(path) as room, tabs(room.url) as page:
        shows(page, ".answer", "A.J. Glove")
        for file, broken, mended, words in (
            (table, rows.replace("4.1", "four"), rows.replace("4.1", "0.1"), "four"),
            (path, "budget = ", path.read_text(), "winter.toml"),
            (ledger, "{}\n", "", "line 1"),
        ):
            file.write_text(broken)
            shows(page, "#fault", words)
            assert page.locator(".answer").count() == 0
            file.write_text(mended)
            shows(page, ".answer", "Sign Catcher 1 and Shortstop 2")
        page.get_by_label("Signed: Catcher 1").click()
        fill(page, amount="20M")
        for tab in ("Board", "Roster", "League", "Trades", "What if", "Ledger", "Plan"):
            go(page, tab)
            shows(page, "#conflict", "No roster is legal")
        for kind, fields, words in (
            ("budget", {"amount": "25M"}, "The budget is now $25M."),
            ("price", {"player": "s2", "amount": "6M"}, "Out: Shortstop 2."),
            ("release", {"player": "h2"}, "We let Shortstop 9 go."),
            ("injure", {"player": "h1", "amount": "50%"}, "Shortstop 8 will miss 50%"),
        ):
            page.click("text=Record R")
            page.select_option("dialog select", kind)
            fill(page, **fields)
            shows(page, "#latest", words)


def test_names_stay_text_and_another_page_can_do_nothing(tabs, browser, tmp_path):
    odd = (*NAMES, "'\"><b id=x>", "W" * 60)
    with (tmp_path / "players.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [(f"<i>'{n}\"&", name, "SS", "free", 1e6, 2 + n / 10) for n, name in enumerate(odd)]
        rows += [("ours", "<u>Ours", "SS", "own", 1e6, 1), ("theirs", "<u>Theirs", "SS", "trade", 1e6, 9)]
        csv.writer(file).writerows([("id", "name", "positions", "status", "salary", "war"), *rows])
    (path := tmp_path / "winter.toml").write_text(
        f'players = "players.csv"\nbudget = "$30M"\nmodel = "additive"\nobjective = "wins"\n'
        f"slots = {{ SS = {len(odd) + 1} }}\n"
        'assumptions = ["<img src=y>"]\n[[trades]]\nname = "<b id=x>"\nsend = ["ours"]\nreceive = ["theirs"]\n'
        'future_cost = "$100,000"\n'
    )
    with serving(path) as room, tabs(room.url) as page:
        shows(page, "#assumed", "<img src=y>")
        page.get_by_label(f"Signed: {odd[-2]}").click()
        assert page.inner_text("dialog .who") == odd[-2]
        fill(page)
        shows(page, "#latest", odd[-2])
        man = quote(rows[0][0])
        for address, texts in (
            ("", odd),
            ("board", [*odd[:-2], "<u>Theirs"]),
            ("roster", odd),
            ("league", ["<u>Ours"]),
            ("trades?receive=theirs&send=ours", ["<b id=x>", "<u>Theirs"]),
            (f"what-if?kind=price&player={man}&amount=2M", odd),
            ("ledger", odd[-2:-1]),
            (f"player?id={man}", odd[:1]),
        ):
            page.goto(room.url + address)
            settled(page)
            assert [text for text in texts if text not in page.inner_text("main")] == []
            assert page.locator("body script, img, u, #x").count() == 0

        version = room.worker.version
        event = json.dumps({"kind": "undo", "version": version, "to": "="}).split("=")
        (rival := tmp_path / "rival.html").write_text(
            f"<iframe src='{room.url}'></iframe><form method=post enctype=text/plain action='{room.url}events'>"
            f"<input name='{event[0]}' value='{event[1]}'></form>"
        )
        with browser.new_page() as other:
            other.goto(rival.as_uri())
            assert "Whom to sign" not in other.frames[1].content()
            with other.expect_response(f"{room.url}events") as response:
                other.press("input", "Enter")
            assert (response.value.status, room.worker.version) == (403, version)

        page.goto(room.url)
        page.click("#trades >> text=Made")
        fill(page)
        shows(page, "#trades h2", "Trades made")
        shows(page, "#trades tbody tr", "$100,000")


def test_hockey_has_lines_and_cap_room(tabs, tmp_path):
    for name in ("hockey.toml", "hockey_club.csv"):
        shutil.copy(ROOT / "examples" / name, tmp_path)
    with serving(tmp_path / "hockey.toml") as room, tabs(room.url) as page:
        shows(page, ".figures", re.compile("Expected points.*Cap room", re.S))
        settled(page)
        go(page, "Roster")
        shows(page, ".rink", re.compile("Line 1.*Line 4.*Pair 3.*Goalies", re.S))
        shows(page, "#money", "under a cap of")
        settled(page)
