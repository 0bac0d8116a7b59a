"""Deals that are lost before a single card reaches a foundation."""

from klondike_odds.engine.arrays import CardArray, Ints
from klondike_odds.game.rules import Rules
from klondike_odds.solver.general.search import SIDE_TABLE_MB, GeneralSearch

_MAX_NODES = 300_000


def lost_at_zero(deals: CardArray, rules: Rules, stop: Ints) -> Ints:
    """For each deal, whether it is proved that no card can be played to a foundation.

    A base card that is dealt there does not count.
    """
    goal = 1 + (rules.base == "dealt")
    reach = GeneralSearch(rules, _MAX_NODES, SIDE_TABLE_MB, guided=False).reach(deals, goal, stop)
    is_lost: Ints = reach.is_complete & (reach.foundation_cards < goal)
    return is_lost
