"""How far from a win a position looks. This only orders the search, so it cannot be wrong."""

from typing import Any

import numpy as np

from klondike_odds.engine.arrays import Ints
from klondike_odds.engine.bits import count, highest, lowest
from klondike_odds.engine.board import (
    MOST_CARDS,
    SAME_SUIT_GROUPS,
    TO_COLUMNS,
    TO_WASTE,
    UNLIMITED,
    Board,
)
from klondike_odds.engine.card_sets import lower_in_suit
from klondike_odds.engine.cards import ACES, DISTINCT_CARDS, RANK_SHIFT, SUIT_FIELD, SUITS
from klondike_odds.engine.jit import inline, kernel
from klondike_odds.engine.moves import FIRST_RESERVE, WASTE
from klondike_odds.solver.general.node import (
    FLOOR,
    Node,
    card_of,
    next_in_stock,
    pile_at,
    top,
    under,
)

FEATURES = (
    "card_left",  # any card that is not on a foundation
    "uneven",  # each rank between the lowest and the highest foundation
    "filled_column",
    # A stray is a column's card that is neither built on a host nor a king at the bottom.
    "stray",
    "first_stray",  # of its column
    "stray_on_stray",  # for each stray beneath it
    "stray_low",  # for each rank that it is below a king
    "stray_king",
    "stray_on_suit",  # above a lower card of its suit
    "stray_on_host",  # above a host of its own
    "stray_on_all_hosts",
    "stray_on_lower",  # above any lower card
    "stray_on_next",  # above a card that could go up
    "stray_on_built",  # for each built card that it covers
    "built_on_suit",
    "built_on_next",
    "built_off_suit",
    # Cards in a reserve, or in a waste that will not be turned over.
    "heaped",
    "heaped_low",
    "heaped_on_suit",
    "heaped_on_host",
    "heaped_on_lower",
    "heaped_on_next",
    # Cards that are yet to be dealt onto a pile. Each later deal counts half.
    "coming_on_suit",
    "coming_on_host",
    "coming_unfit",
    "in_talon",  # any card of a talon that will come round again
    "step",  # each step from the start
    # For each doubling of the positions met with the same strays, or strays and foundations.
    "familiar_strays",
    "familiar_foundations",
    # In sixteenths of a queue: positions at different stages of a game wait in different queues.
    "stage_per_turn",
    "stage_per_stray",
)
(
    CARD_LEFT,
    UNEVEN,
    FILLED_COLUMN,
    STRAY,
    FIRST_STRAY,
    STRAY_ON_STRAY,
    STRAY_LOW,
    STRAY_KING,
    STRAY_ON_SUIT,
    STRAY_ON_HOST,
    STRAY_ON_ALL_HOSTS,
    STRAY_ON_LOWER,
    STRAY_ON_NEXT,
    STRAY_ON_BUILT,
    BUILT_ON_SUIT,
    BUILT_ON_NEXT,
    BUILT_OFF_SUIT,
    HEAPED,
    HEAPED_LOW,
    HEAPED_ON_SUIT,
    HEAPED_ON_HOST,
    HEAPED_ON_LOWER,
    HEAPED_ON_NEXT,
    COMING_ON_SUIT,
    COMING_ON_HOST,
    COMING_UNFIT,
    IN_TALON,
    STEP,
    FAMILIAR_STRAYS,
    FAMILIAR_FOUNDATIONS,
    STAGE_PER_TURN,
    STAGE_PER_STRAY,
) = range(len(FEATURES))
_PASSES_COUNTED = 3
_SIXTEENTHS = 4
_PER_RANK = 4
"""The weights that count ranks are in quarters."""
_PAST_STRAYS = DISTINCT_CARDS + 2
"""A signature counts each stray's copies below this bit."""


Scales = Any
"""A record of the type ``SCALES``."""
SCALES = np.dtype(
    [
        ("cards", np.int64, MOST_CARDS),  # the pile in hand, from its top
        # Each pile of the position that was weighed last. Its children share most of them.
        ("talon_size", np.int64),
        ("top", np.int64, WASTE),
        ("cost", np.int64, WASTE),
        ("strays", np.int64, WASTE),
        ("signature", np.int64, WASTE),
    ],
    align=True,
)


@inline
def _lower_ranks(card: int) -> int:
    return (1 << (card & ~SUIT_FIELD)) - 1


@inline
def _ranks_to_king(board: Board, card: int) -> int:
    ranks: int = board.ranks - 1 - (card >> RANK_SHIFT)
    return ranks


@inline
def _hosts(board: Board, card: int) -> int:
    """The cards on which this one may be built. A king's lie beyond the deck."""
    hosts: int = board.suits_taken[card & SUIT_FIELD] << (card | SUIT_FIELD) + 1
    return hosts


@inline
def _gather(node: Node, scales: Scales, piece: int) -> int:
    """List a piece and those under it, and return how many they are."""
    height = 0
    while piece < FLOOR:
        scales.cards[height] = piece
        piece, height = under(node, piece), height + 1
    return height


@inline
def _heap_cost(
    board: Board, node: Node, weights: Ints, scales: Scales, last: int
) -> tuple[int, int]:
    """The cost of the cards from ``last`` down in a reserve or a waste, and their set."""
    cost = beneath = 0
    for place in range(_gather(node, scales, last) - 1, -1, -1):
        card = card_of(scales.cards[place])
        cost += (
            weights[HEAPED]
            + weights[HEAPED_LOW] * _ranks_to_king(board, card) // _PER_RANK
            + weights[HEAPED_ON_NEXT] * (beneath & node.next_up != 0)
            + weights[HEAPED_ON_SUIT] * (beneath & lower_in_suit(card) != 0)
            + weights[HEAPED_ON_HOST] * count(beneath & _hosts(board, card))
            + weights[HEAPED_ON_LOWER] * (beneath & _lower_ranks(card) != 0)
        )
        beneath |= 1 << card
    return cost, beneath


@inline
def _coming_cost(board: Board, weights: Ints, place: int, piles: int, beneath: int) -> int:
    """What the stock will do to the pile that gets every ``piles``-th card from ``place``."""
    cost = halvings = 0
    while place < board.talon_size:
        card = card_of(board.talon[place])
        cost += (
            weights[COMING_ON_SUIT] * (beneath & lower_in_suit(card) != 0)
            + weights[COMING_ON_HOST] * count(beneath & _hosts(board, card))
        ) >> halvings
        place, halvings = place + piles, halvings + 1
    return cost


@kernel
def _pile_cost(
    board: Board, node: Node, weights: Ints, scales: Scales, pile: int
) -> tuple[int, int, int]:
    """A column's or reserve's cost, the number of its strays, and a word for their set."""
    stock = next_in_stock(board, node)
    if pile >= FIRST_RESERVE:
        cost, beneath = _heap_cost(board, node, weights, scales, top(node, pile))
        stock += pile - FIRST_RESERVE
        return cost + _coming_cost(board, weights, stock, board.reserves, beneath), 0, 0
    cost = strays = built = signature = beneath = card = 0
    kings = ACES << SUITS * (board.ranks - 1)
    is_face_up = node.last_hidden[pile] >= FLOOR
    takes = board.space_takes & kings if is_face_up else 0
    for place in range(_gather(node, scales, top(node, pile)) - 1, -1, -1):
        below, card = card, card_of(scales.cards[place])
        on_suit, on_next = beneath & lower_in_suit(card) != 0, beneath & node.next_up != 0
        if takes >> card & 1:
            cost += (
                weights[BUILT_ON_SUIT] * on_suit
                + weights[BUILT_ON_NEXT] * on_next
                + weights[BUILT_OFF_SUIT]
                * (
                    board.groups == SAME_SUIT_GROUPS
                    and (beneath != 0) & ((card ^ below) & SUIT_FIELD != 0)
                )
            )
            built += 1
        else:
            is_king = kings >> card & 1
            hosts = 0 if is_king else _hosts(board, card)
            cost += (
                weights[STRAY]
                + weights[STRAY_ON_STRAY] * strays
                + weights[STRAY_LOW] * _ranks_to_king(board, card) // _PER_RANK
                + weights[STRAY_KING] * (is_king & (beneath != 0))
                + weights[STRAY_ON_SUIT] * on_suit
                + weights[STRAY_ON_HOST] * count(beneath & hosts)
                + weights[STRAY_ON_ALL_HOSTS] * (on_suit & (hosts & ~beneath == 0))
                + weights[STRAY_ON_LOWER] * (beneath & _lower_ranks(card) != 0)
                + weights[STRAY_ON_NEXT] * on_next
                + weights[STRAY_ON_BUILT] * built
            )
            strays, built = strays + 1, 0
            signature += 1 << card
        beneath |= 1 << card
        takes = board.takes[card] if is_face_up else 0
        is_face_up |= scales.cards[place] == node.last_hidden[pile]
    if beneath:
        cost += weights[FILLED_COLUMN] + weights[FIRST_STRAY] * (strays != 0)
    if board.stock_goes == TO_COLUMNS and pile < node.talon_size:
        cost += _coming_cost(board, weights, stock + pile, board.columns, beneath)
        if not takes >> card_of(board.talon[stock + pile]) & 1:
            cost += weights[COMING_UNFIT]
    return cost, strays, signature


@inline
def _turns_left(board: Board, node: Node) -> int:
    """How often the stock can still be turned; 0 if there is no end to it."""
    if board.passes == UNLIMITED:
        return 0
    per_turn = board.columns if board.stock_goes == TO_COLUMNS else board.reserves or board.draw
    redeals = min(board.passes - 1 - node.redeals, _PASSES_COUNTED)
    turns: int = -((node.waste_size - (1 + redeals) * node.talon_size) // per_turn)
    return turns


@kernel
def weigh_piles(board: Board, node: Node, weights: Ints, scales: Scales) -> None:
    """Prepare ``scales`` for the estimates of a node's children."""
    scales.talon_size = node.talon_size
    for index in range(board.columns + board.reserves):
        pile = pile_at(board, index)
        scales.top[pile] = top(node, pile)
        weighed = _pile_cost(board, node, weights, scales, pile)
        scales.cost[pile], scales.strays[pile], scales.signature[pile] = weighed


@kernel
def estimate(board: Board, node: Node, weights: Ints, scales: Scales) -> tuple[int, int, int]:
    """The position's cost, its stage, and a word that similar positions share."""
    cost = weights[CARD_LEFT] * (board.deck_size - node.foundation_cards)
    if node.next_up:
        cost += weights[UNEVEN] * (
            (highest(node.next_up) >> RANK_SHIFT) - (lowest(node.next_up) >> RANK_SHIFT)
        )
    strays = signature = 0
    was_dealt = board.stock_goes != TO_WASTE and node.talon_size != scales.talon_size
    for index in range(board.columns + board.reserves):
        pile = pile_at(board, index)
        weighed = scales.cost[pile], scales.strays[pile], scales.signature[pile]
        if was_dealt or top(node, pile) != scales.top[pile]:
            weighed = _pile_cost(board, node, weights, scales, pile)
        cost, strays, signature = cost + weighed[0], strays + weighed[1], signature + weighed[2]
    if node.redeals + 1 < board.passes:
        cost += weights[IN_TALON] * node.talon_size
    elif node.waste_size:
        last = top(node, WASTE)
        for _ in range(node.talon_size - node.waste_size):
            last = under(node, last)
        cost += _heap_cost(board, node, weights, scales, last)[0]
    turns = _turns_left(board, node)
    stage = (weights[STAGE_PER_TURN] * turns + weights[STAGE_PER_STRAY] * strays) >> _SIXTEENTHS
    return cost, stage, signature ^ turns << _PAST_STRAYS
