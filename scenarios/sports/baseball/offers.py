"""Whether to make the qualifying offer to each of our own free agents."""

from collections.abc import Iterable, Mapping

from engine.model.notes import Journal, dollars
from engine.model.player import Player
from projections.baseball.offseason.control.service import FREE_AGENT_YEARS
from projections.baseball.offseason.free_agency import advise_offer, qualifying_offer, win_price
from projections.baseball.offseason.winter import Winter

_SERVICE_ERROR = 0.5  # years by which an estimate may fall short of a real free agent's six


def advise_offers(
    ours: Iterable[Player], winter: Winter, forecasts: Mapping[str, Player], journal: Journal
) -> None:
    """``ours`` ended last season with us. ``forecasts`` has them as they were before any correction."""
    if (offer := qualifying_offer(winter.season)) is None:
        return
    not_worth_it = {}
    for player in (forecasts.get(player.id, player) for player in ours):
        terms = winter.contracts.terms(player)
        # The model gives no chance to a man who was traded during the season, as he cannot be made an offer.
        if not terms.offer_chance or (player.service or FREE_AGENT_YEARS) < FREE_AGENT_YEARS - _SERVICE_ERROR:
            continue
        advice = advise_offer(player, terms, winter.season, win_price(winter.season))
        if not advice.should_offer:
            not_worth_it[player.id] = player.name
            continue
        journal.note(
            f"Make {player.name} the qualifying offer of {dollars(offer)}, unless he has had one before. The chance "
            f"that he accepts is {advice.accept_chance:.0%}, and the pick is worth {dollars(advice.pick_value)}.",
            "make-qualifying-offer",
            "notice",
            [player.id],
        )
    if not_worth_it:
        text = f"Don't make the qualifying offer of {dollars(offer)} to {', '.join(not_worth_it.values())}."
        journal.note(text, "withhold-qualifying-offer", "notice", not_worth_it)
