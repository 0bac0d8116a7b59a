"""A relaxation without choices, which bounds how many cards can reach the foundations.

In it a host is never used up, and a card that leaves its place needs no other. So no move harms
another, and all are made at once until none is left. What stays put here stays put in the real
game too, and is covered for certain by whatever is dealt onto it. It is for one deck, where a
piece is a card.
"""

from typing import Any

import numpy as np

from klondike_odds.engine.bits import count, lowest
from klondike_odds.engine.board import ANY_SPACES, TO_COLUMNS, TO_WASTE, Board
from klondike_odds.engine.card_sets import and_higher_in_suit, taken_by, whole_deck
from klondike_odds.engine.jit import inline, kernel
from klondike_odds.engine.moves import FIRST_RESERVE, WASTE
from klondike_odds.solver.general.node import (
    FLOOR,
    NODE,
    Node,
    carries,
    link,
    next_in_stock,
    pile_at,
    push,
    top,
    under,
)

Relaxation = Any
"""A record of the type ``RELAXATION``."""
RELAXATION = np.dtype(
    [
        # Card sets.
        ("in_columns", np.int64),
        ("carried", np.int64),  # moves along with the card under it
        ("exposed", np.int64),  # may have nothing on it
        ("liftable", np.int64),  # may be exposed, or head a group
        ("gone", np.int64),  # may have left its place
        ("placed", np.int64),  # may have come to the tableau from elsewhere
        ("up", np.int64),  # may be on a foundation
        ("has_space", np.int64),
        ("position", NODE),  # the piles, onto which the stock is dealt
    ],
    align=True,
)
_EVERY_CARD = -1


@inline
def _group(relaxed: Relaxation, card: int) -> int:
    """A card, and those beneath it that can carry it along."""
    cards = 1 << card
    while relaxed.carried >> card & 1:
        card = under(relaxed.position, card)
        cards |= 1 << card
    return cards


@inline
def _expose_top(relaxed: Relaxation, pile: int) -> None:
    card = top(relaxed.position, pile)
    if card < FLOOR:
        relaxed.exposed |= 1 << card
        relaxed.liftable |= _group(relaxed, card)
    elif pile < FIRST_RESERVE:
        relaxed.has_space = 1


@kernel
def _make_all_moves(board: Board, relaxed: Relaxation) -> None:
    exposed, liftable, gone = relaxed.exposed, relaxed.liftable, relaxed.gone
    placed, up, has_space = relaxed.placed, relaxed.up, relaxed.has_space
    # No need to play it out if any card can go into a space that will not be dealt onto.
    frees_everything = board.spaces == ANY_SPACES and board.stock_goes != TO_COLUMNS
    while True:
        up = ~and_higher_in_suit(~(exposed | up))
        taken = taken_by(board, exposed & relaxed.in_columns | placed)
        taken |= board.space_takes if has_space else 0
        coming = (exposed & ~relaxed.in_columns | (up if board.worry_back else 0)) & taken & ~placed
        placed |= coming
        leaving = (liftable & taken | exposed & up) & ~gone
        if has_space and frees_everything:
            up = _EVERY_CARD
            break
        if not coming | leaving:
            break
        gone |= leaving
        while leaving:
            card = lowest(leaving)
            leaving &= leaving - 1
            below = under(relaxed.position, card)
            if below < FLOOR:
                exposed |= 1 << below
                liftable |= _group(relaxed, below)
            else:
                has_space |= relaxed.in_columns >> card & 1
    relaxed.exposed, relaxed.liftable, relaxed.gone = exposed, liftable, gone
    relaxed.placed, relaxed.up, relaxed.has_space = placed, up, has_space


@inline
def _cover(relaxed: Relaxation, pile: int) -> None:
    """Cut a pile down to the cards that cannot have left, and put those out of reach."""
    card = last = top(relaxed.position, pile)
    while card < FLOOR:
        last = under(relaxed.position, card) if relaxed.gone >> card & 1 else last
        card = under(relaxed.position, card)
    link(relaxed.position, FLOOR + pile, last)
    if last < FLOOR:
        relaxed.exposed &= ~(1 << last)
        relaxed.liftable &= ~_group(relaxed, last)


@kernel
def _turn_stock_once_through(board: Board, relaxed: Relaxation, first: int) -> None:
    """Make all moves after each turn of a stock that will not come round again."""
    first_pile, piles, draw = WASTE, 1, board.draw
    if board.stock_goes == TO_COLUMNS:
        first_pile, piles = 0, board.columns
    elif board.stock_goes != TO_WASTE:
        first_pile, piles = FIRST_RESERVE, board.reserves
    while first < board.talon_size and relaxed.up != _EVERY_CARD:
        if board.stock_goes == TO_COLUMNS:
            relaxed.has_space = 0
        for pile in range(first_pile, first_pile + piles):
            end = min(first + draw, board.talon_size)
            _cover(relaxed, pile)
            for place in range(first, end):
                card = board.talon[first + end - 1 - place if board.reverse_draw else place]
                if pile < FIRST_RESERVE:
                    relaxed.in_columns |= 1 << card
                    host = top(relaxed.position, pile)
                    relaxed.carried |= (host < FLOOR and carries(board, host, card)) << card
                push(relaxed.position, pile, card)
            _expose_top(relaxed, pile)
            first = end
        _make_all_moves(board, relaxed)


@inline
def _shown_by_ordinary_draws(board: Board, gone: int) -> int:
    """The talon cards that can end a group, once any of the ``gone`` cards have left."""
    size, waste, draw = board.talon_size, board.waste_size, board.draw
    shown = gone_before = 0
    for place in range(size):
        ends_a_group_now = place + 1 >= waste and (place + 1 - waste) % draw == 0
        # Each card taken from earlier in the talon shifts the later groups by one.
        if ends_a_group_now or (place + 1) % draw <= gone_before:
            shown |= 1 << board.talon[place]
        gone_before += gone >> board.talon[place] & 1
    return shown


@inline
def _shown_by_reversed_draws(board: Board, gone: int) -> int:
    """All talon cards but the inner ones of the first groups, while those groups stay whole."""
    size, draw = board.talon_size, board.draw
    undisturbed = board.waste_size if board.waste_size % draw else size
    for place in range(undisturbed - 1, -1, -1):
        if gone >> board.talon[place] & 1:
            undisturbed = place
    shown = 0
    for place in range(size):
        if place >= undisturbed // draw * draw or not 0 < place % draw < draw - 1:
            shown |= 1 << board.talon[place]
    return shown


@kernel
def _turn_stock_freely(board: Board, relaxed: Relaxation) -> None:
    """Make all moves with the cards that any number of passes could show."""
    while True:
        if board.reverse_draw:
            shown = _shown_by_reversed_draws(board, relaxed.gone)
        else:
            shown = _shown_by_ordinary_draws(board, relaxed.gone)
        if not shown & ~relaxed.exposed:
            return
        relaxed.exposed |= shown
        relaxed.liftable |= shown
        _make_all_moves(board, relaxed)


@kernel
def foundation_bound(board: Board, node: Node, relaxed: Relaxation) -> int:
    """No line puts more cards than this on the foundations.

    The node's talon must be spread on the board. ``relaxed`` is scratch.
    """
    if board.decks > 1:
        most: int = board.deck_size
        return most
    relaxed.position = node
    relaxed.in_columns, relaxed.carried = node.in_columns, node.carried
    relaxed.exposed = relaxed.liftable = relaxed.gone = relaxed.placed = relaxed.has_space = 0
    relaxed.up = whole_deck(board) & ~and_higher_in_suit(node.next_up)
    comes_round = node.redeals + 1 < board.passes
    if not comes_round:
        waste = node.waste_size
        link(relaxed.position, FLOOR + WASTE, board.talon[waste - 1] if waste else FLOOR + WASTE)
    for index in range(board.columns + board.reserves):
        _expose_top(relaxed, pile_at(board, index))
    _expose_top(relaxed, WASTE)
    _make_all_moves(board, relaxed)
    if comes_round:
        _turn_stock_freely(board, relaxed)
    else:
        _turn_stock_once_through(board, relaxed, next_in_stock(board, node))
    return count(relaxed.up & whole_deck(board))
