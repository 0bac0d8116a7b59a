"""The most cards that can reach the foundations with every card known: Vegas's best return."""

from klondike_odds.engine.arrays import CardArray, Ints
from klondike_odds.game.moves import Move
from klondike_odds.game.position import Position
from klondike_odds.game.rules import Rules
from klondike_odds.solver.general.search import SIDE_TABLE_MB, GeneralSearch


def most_foundation_cards(
    deals: CardArray, rules: Rules, max_nodes: int, stop: Ints
) -> tuple[Ints, Ints]:
    """Each deal's most foundation cards, and whether that is exact rather than a lower bound."""
    reach = GeneralSearch(rules, max_nodes, SIDE_TABLE_MB, guided=False).reach(
        deals, rules.deck_size, stop
    )
    return reach.foundation_cards, reach.is_complete


def ceiling_line(start: Position, max_nodes: int, stop: Ints) -> tuple[Move, ...]:
    """The winning line behind a ceiling of all cards, or no moves if the ceiling is lower."""
    return GeneralSearch(start.rules, max_nodes, SIDE_TABLE_MB, guided=False).line_to_ceiling(
        start, stop
    )
