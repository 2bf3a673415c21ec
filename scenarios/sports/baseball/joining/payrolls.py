"""Roster and payroll files: whom each club holds, on what contracts, and what else its payroll counts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import chain
from pathlib import Path

import pandas as pd

from engine.league.state import AT_LARGE, MARKET, OUT, OtherPay
from engine.model.contract import CONTROL
from engine.model.errors import InputError
from engine.model.notes import listed
from engine.model.player import Player
from engine.sports.baseball import RESERVE_LIST, benefits, minimum_salary
from projections.baseball.forecast.players import side_name
from projections.baseball.offseason.control.service import control_kinds
from projections.baseball.sources.listings import Export
from projections.files import name_key
from projections.files.publishers.payrolls import Overhead, Payroll
from scenarios.sports.baseball.joining import contracts, rosters
from scenarios.sports.baseball.joining.joiner import MEND, Joiner
from scenarios.sports.baseball.joining.payroll_files import Entry, read_entries, with_later_years

# A rival's list that is shorter than these is an excerpt: of its veterans, and of all its players.
_ALL_VETERANS, _ALL_PLAYERS = 15, 26
# RosterResource allows for this many men's pay in a season, those on the injured list included.
_MEN_PAID = 33
_WORTH_NAMING = 1.0
_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass
class RosterFiles:
    """What the key ``roster`` names: publishers' payrolls, and plain lists of players."""

    entries: list[Entry] = field(default_factory=list)
    rosters: list[Export] = field(default_factory=list)

    @property
    def listings(self) -> list[Export]:
        """Whom the files name, and at which positions."""
        men = [(entry.man.id, () if entry.man.is_vague else entry.man.positions) for entry in self.entries]
        return [
            *self.rosters,
            Export(Path(), pd.DataFrame(men, columns=["who", "positions"]), frozenset(), ()),
        ]


@dataclass(frozen=True)
class _Claim:
    entry: Entry
    player: Player
    is_free: bool


def read(joiner: Joiner) -> RosterFiles:
    paths = tuple(dict.fromkeys(joiner.keys.roster))
    entries = read_entries(joiner, paths) if paths else {}
    files = RosterFiles(with_later_years(list(chain(*entries.values()))))
    for path in (path for path in paths if path not in entries):
        with joiner.journal.gathering():
            files.rosters.append(rosters.read(joiner, path))
    joiner.journal.check()
    return files


def hold(joiner: Joiner, files: RosterFiles) -> None:
    """Gives each club in the files its players. A plain list has the last word on where a man is."""
    latest = _latest(joiner, files.entries)
    claims = _settled(joiner, _claims(joiner, files.entries, latest))
    _sign(joiner, [claim for claim in claims if not claim.is_free])
    _free(joiner, [claim for claim in claims if claim.is_free])
    named: dict[str, set[str]] = {club: set() for club in latest}
    for claim in claims:
        named.setdefault(claim.entry.club, set()).update(() if claim.is_free else [claim.player.id])
    _follow_projections(joiner, claims)
    plain: dict[str, str] = {}
    for roster in files.rosters:
        for club, ids in rosters.hold(joiner, roster).items():
            named.setdefault(club, set()).update(ids)
            plain[club] = roster.path.name
    _require_ours(joiner, named)
    everyone = set(chain(*named.values()))
    _let_go_of_dead_money(joiner, files.entries, everyone)
    for club, men in named.items():
        _let_go_of_the_unlisted(
            joiner, club, len(men), everyone, None if club in plain else latest[club][0], plain.get(club)
        )
    _make_room(joiner, everyone)
    season = joiner.winter.season
    priced = {
        one.player.id
        for one in claims
        for year in one.entry.contract.years
        if year.season == season and year.salary
    }
    other_pay = {
        club: pay for club, own in latest.items() if (pay := _other_pay(joiner, club, own[0], priced))
    }
    joiner.state = replace(joiner.state, other_pay=other_pay)


def _latest(joiner: Joiner, entries: Sequence[Entry]) -> dict[str, list[Payroll]]:
    """Each club's newest file, or several where nothing tells them apart."""

    def recency(payroll: Payroll) -> tuple:
        return payroll.season or 0, payroll.saved or _NEVER, bool(payroll.overheads)

    files: dict[str, dict] = defaultdict(dict)
    for entry in entries:
        files[entry.club][entry.payroll.path] = entry.payroll
    latest, season = {}, joiner.winter.season
    for club, own in files.items():
        newest = max(map(recency, own.values()))
        latest[club] = [payroll for payroll in own.values() if recency(payroll) == newest]
        if older := [str(path) for path, payroll in own.items() if recency(payroll) < newest]:
            text = f"For {club}, {latest[club][0].path} is taken in place of {listed(older)}."
            joiner.journal.note(text, "superseded-file", "notice")
    if stale := [club for club, own in latest.items() if (own[0].season or season) < season]:
        joiner.journal.note(
            f"The payrolls of {listed(stale, 6)} are from before {season}. They lack later signings, trades and "
            "decisions on options, and each player is taken to have gained a full year of service.",
            "stale-payroll",
            "warning",
        )
    return latest


def _claims(joiner: Joiner, entries: Sequence[Entry], latest: dict[str, list[Payroll]]) -> Iterator[_Claim]:
    projected, taken = joiner.projected_ids("mlbam_id"), dict[str, str]()
    for entry in entries:
        if entry.contract.is_dead_money:
            continue
        with joiner.journal.gathering():
            player = contracts.described(joiner, entry, _id_of(joiner, entry, projected, taken))
            standing = contracts.standing(entry, player, joiner.winter.season)
            is_latest = any(entry.payroll is payroll for payroll in latest[entry.club])
            # A new season's page does not list those who became free, and the older one does.
            if standing == "free" or (standing == "held" and is_latest):
                _admit_doubt(joiner, entry, player)
                yield _Claim(entry, player, standing == "free")
    joiner.journal.check()


def _id_of(joiner: Joiner, entry: Entry, projected: dict[str, str], taken: dict[str, str]) -> str:
    """His id in the league. ``taken`` has the publisher's id behind each that was made from a name."""
    man, contract, players = entry.man, entry.contract, joiner.state.players
    own_id = contract.ids.get("mlbam_id", "")
    # A page can carry a namesake's id, so a known name stands unless the projection has the club too.
    same = projected.get(own_id, "")
    if same in players and (not man.is_known or joiner.projected_clubs.get(same) == entry.club):
        return same
    if man.is_known or not own_id:
        return man.id
    teammates = (players[id_] for id_, club in joiner.projected_clubs.items() if club == entry.club)
    bearers = [player.id for player in teammates if name_key(player.name) == name_key(contract.name)]
    if len(bearers) == 1 and not contract.side:
        return bearers[0]
    bearer = players.get(man.id)
    is_other = bearer and contract.side not in (None, *(side_name(side.positions) for side in bearer.sides))
    return f"{man.id}-{own_id}" if is_other or taken.setdefault(man.id, own_id) != own_id else man.id


def _admit_doubt(joiner: Joiner, entry: Entry, player: Player) -> None:
    """Taking one of ours for a newcomer would change the plan, unless the publisher's own id says who he is."""
    if entry.man.doubt and player.id not in joiner.projected:
        is_ours = entry.club == joiner.state.team
        if is_ours and not entry.payroll.omits_pre_arbitration:
            raise InputError(f"{entry.man.doubt} {MEND}")
        text = f"{entry.man.doubt} He is taken for a newcomer. {MEND}"
        joiner.journal.note(text, "unmatched", "warning" if is_ours else "info", [player.id])


def _is_newer(one: Payroll, other: Payroll) -> bool:
    if one.season and other.season and one.season != other.season:
        return one.season > other.season
    # Pages that were saved in one sitting say nothing of which club has him now.
    return bool(one.saved and other.saved and one.saved - other.saved >= timedelta(days=1))


def _settled(joiner: Joiner, claims: Iterator[_Claim]) -> list[_Claim]:
    """One claim for each man."""
    by_man, settled = defaultdict(list), []
    for claim in claims:
        by_man[claim.player.id].append(claim)
    for own in by_man.values():
        newest = [
            one for one in own if not any(_is_newer(other.entry.payroll, one.entry.payroll) for other in own)
        ]
        first, *others = [one for one in newest if not one.is_free] or newest[:1]
        entry = first.entry
        if rival := next((other.entry for other in others if other.entry.club != entry.club), None):
            joiner.journal.add(
                f"{entry.contract.name} is held by {entry.club} in {entry.payroll.path}, and by {rival.club} in "
                f"{rival.payroll.path}. Download both again, or delete him from the one that is out of date."
            )
        # A table may list his contract and its extension in two rows.
        rows = [other.entry.contract for other in (first, *others) if other.entry.payroll is entry.payroll]
        rows.sort(key=lambda contract: contract.years[0].season if contract.years else 0)
        years = {year.season: year for contract in rows for year in contract.years}
        merged = replace(entry.contract, years=tuple(years[season] for season in sorted(years)))
        settled.append(replace(first, entry=replace(entry, contract=merged)))
    joiner.journal.check()
    return settled


def _sign(joiner: Joiner, claims: Sequence[_Claim]) -> None:
    by_file, season = defaultdict(list), joiner.winter.season
    for claim in claims:
        try:
            player = contracts.on_listed_terms(joiner, claim.entry, claim.player)
        except InputError as error:
            joiner.journal.add(f"{claim.entry.payroll.path}: {error}")
            continue
        by_file[claim.entry.payroll.path.name].append(replace(claim, player=player))
        is_signed = all(year.kind not in CONTROL for year in player.seasons)
        if is_signed and contracts.ends_control(claim.entry, player, season, season + len(player.seasons)):
            joiner.uncontrolled.add(player.id)
    joiner.journal.check()
    for source, own in by_file.items():
        _place(joiner, own, {claim.player.id: claim.entry.club for claim in own}, source)
        joiner.state = joiner.state.citing(source, (claim.player.id for claim in own), "contract")


def _free(joiner: Joiner, claims: Sequence[_Claim]) -> None:
    by_file = defaultdict(list)
    for claim in claims:
        plain = replace(
            claim.player, kind="guaranteed", buyout=0.0, is_settled=False, future=(), status="free"
        )
        by_file[claim.entry.payroll.path.name].append(replace(claim, player=joiner.with_estimate(plain)))
    for source, own in by_file.items():
        _place(joiner, own, {claim.player.id: MARKET for claim in own}, source)
    joiner.freed = {claim.player.id: claim.entry.club for claim in claims}
    joiner.state = joiner.state.citing("the contract model", joiner.freed, "contract")
    joiner.note_players(
        "Their contracts have ended, so they are on the market", "contract-ended", [*joiner.freed]
    )


def _place(joiner: Joiner, claims: Sequence[_Claim], places: dict[str, str], source: str) -> None:
    new = [id_ for id_ in places if id_ not in joiner.state.players]
    state = joiner.state.with_players(claim.player for claim in claims).placed(places, source)
    state = state.citing("a newcomer's prior", new, "forecast").citing("an estimate", new, "service")
    served = (claim.player.id for claim in claims if claim.entry.contract.service is not None)
    joiner.state = state.citing(source, served, "service")
    ours = [id_ for id_ in new if places[id_] == state.team and "positions" in state.players[id_].estimates]
    joiner.note_players(
        f"{source} gives no position, so one is assumed", "estimated-position", ours, "warning"
    )


def _is_newer_than_projections(joiner: Joiner, payroll: Payroll) -> bool:
    """A projection file has no date, but what it says cannot be newer than the file is."""
    if joiner.has_old_projections and payroll.season == joiner.winter.season:
        return True
    saved = (payroll.saved or _NEVER).timestamp()
    return all(path.stat().st_mtime < saved for path in joiner.keys.projections)


def _follow_projections(joiner: Joiner, claims: Sequence[_Claim]) -> None:
    """A man whom the projections have with another club has moved since the page was made."""
    moves = {
        claim.player.id: (claim.entry.club, club)
        for claim in claims
        if (club := joiner.projected_clubs.get(claim.player.id, claim.entry.club)) != claim.entry.club
        and claim.entry.club in joiner.winter.teams
        and not (claim.is_free or _is_newer_than_projections(joiner, claim.entry.payroll))
    }
    if not moves:
        return
    source = ", ".join(path.name for path in joiner.keys.projections)
    state = joiner.state = joiner.state.placed({id_: to for id_, (_, to) in moves.items()}, source)
    for are_ours in (True, False):
        if ids := [id_ for id_, clubs in moves.items() if (state.team in clubs) == are_ours]:
            said = ", ".join("{} ({} to {})".format(state.players[id_].name, *moves[id_]) for id_ in ids)
            text = f"These move with their contracts, as the projections have them with another club: {said}."
            joiner.journal.note(text, "moved", "warning" if are_ours else "info", ids)


def _require_ours(joiner: Joiner, named: dict[str, set[str]]) -> None:
    if joiner.state.team in named or not joiner.has_own_club:
        return
    if not joiner.team:
        raise InputError(
            f"The roster files are of {listed([*named], 8)}. Say which club is yours, under team."
        )
    text = (
        f"No roster file is of {joiner.team}, so its players and their contracts come from the other sources."
    )
    joiner.journal.note(text, "built-in", "warning")


def _let_go_of_dead_money(joiner: Joiner, entries: Sequence[Entry], listed_ids: set[str]) -> None:
    for entry in entries:
        id_ = entry.man.id
        if (
            entry.contract.is_dead_money
            and id_ not in listed_ids
            and joiner.state.places.get(id_) == entry.club
        ):
            joiner.state = joiner.state.placed({id_: OUT}, entry.payroll.path.name)


def _let_go_of_the_unlisted(
    joiner: Joiner,
    club: str,
    num_listed: int,
    listed_ids: set[str],
    payroll: Payroll | None,
    plain: str | None,
) -> None:
    state, season = joiner.state, joiner.winter.season
    is_ours, is_page = club == state.team, bool(payroll and payroll.omits_pre_arbitration)
    if not (is_ours or num_listed >= _ALL_VETERANS or (is_page and payroll and payroll.overheads)):
        return
    keeps_the_young = is_page or not (is_ours or num_listed >= _ALL_PLAYERS)
    elapsed = season - (payroll.season or season) if payroll else 0
    is_outdated = elapsed or (payroll and payroll.saved and not _is_newer_than_projections(joiner, payroll))

    def stays(player: Player) -> bool:
        # Projections that are newer than the payroll know of later signings.
        if player.id in listed_ids or (is_outdated and joiner.projected_clubs.get(player.id) == club):
            return True
        then = (
            control_kinds(max(player.service - elapsed, 0), season - elapsed)
            if elapsed and player.service
            else ()
        )
        return keeps_the_young and "pre-arbitration" in (player.kind, *then)

    gone = [player for player in state.at(club) if not stays(player)]
    source = payroll.path.name if payroll else plain
    joiner.state = state.placed({player.id: AT_LARGE for player in gone}, f"not in {source}")
    if payroll and not _is_newer_than_projections(joiner, payroll):
        missed = [
            p.id for p in gone if joiner.projected_clubs.get(p.id) == club and p.total_war >= _WORTH_NAMING
        ]
        fact = (
            f"The projections have these with {club}, but {source} does not list them, so they are not held"
        )
        joiner.note_players(fact, "unlisted", missed, "warning" if is_ours else "info")


def _make_room(joiner: Joiner, listed_ids: set[str]) -> None:
    """Where a club now has over forty men, the weakest of the young whom no file lists are off its list."""
    held, cut = defaultdict(list), []
    for id_, place in joiner.state.places.items():
        held[place].append(joiner.state.players[id_])
    for club in joiner.winter.teams:
        spare = [
            player
            for player in held[club]
            if player.id not in listed_ids and player.kind == "pre-arbitration"
        ]
        spare.sort(key=lambda player: (player.total_war, player.id))
        cut += spare[: max(len(held[club]) - RESERVE_LIST, 0)]
    joiner.state = joiner.state.placed({player.id: OUT for player in cut}, "no room on the 40-man list")


def _other_pay(joiner: Joiner, club: str, payroll: Payroll, priced: set[str]) -> OtherPay | None:
    """``priced`` are those whose salaries the files give. The page has one allowance for the other young men."""
    season, players = joiner.winter.season, joiner.state.at(club)
    if not (overhead := payroll.overheads.get(season)):
        return None
    # A mutual option is always declined, and its buyout is then due. The tax has counted it already.
    cash = overhead.cash + sum(player.buyout for player in players if player.kind == "mutual-option")
    to_come = (
        payroll.overheads.get(year, Overhead()) for year in range(season + 1, max(payroll.overheads) + 1)
    )
    later = tuple((one.cash, one.taxed) for one in to_come)
    if overhead.benefits is None:
        return OtherPay(cash, overhead.taxed + benefits(season), payroll.path.name, later)
    # Each young player is listed at the minimum, but most spend part of the season in the minors.
    young = [
        player.salary for player in players if player.kind == "pre-arbitration" and player.id not in priced
    ]
    allowance = overhead.pre_arbitration
    if allowance is None:
        allowance = max(_MEN_PAID - len(players) + len(young), 0) * minimum_salary(season)
    rest = allowance - sum(young)
    return OtherPay(cash + rest, overhead.taxed + overhead.benefits + rest, payroll.path.name, later)
