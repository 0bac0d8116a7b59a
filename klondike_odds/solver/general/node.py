"""A position as the search holds it: small, quick to copy, and with its key kept up to date.

Piles are linked lists, so moving a run of any length changes one card's link. A *piece* is one
physical card: its ``Card`` number, with its deck's number above it. ``links[piece]`` is the piece
that it lies on, or its pile's *floor*; ``links[floor]`` is the pile's top, or the floor itself.

The rules are read from a board. A stock that is dealt onto piles stays on that board, since it
never changes but by getting shorter. With a waste, the whole talon is one pile, in turning order.

The key is a Zobrist hash of 128 bits: an exclusive or over the links, in which positions that are
the same game get the same *labels*. The foundations hold whatever is nowhere else, so they need no
part in it.
"""

from typing import Any

import numpy as np

from klondike_odds.engine.bits import BYTE, BYTE_BITS
from klondike_odds.engine.board import (
    MOST_DECKS,
    PARTIAL_GROUPS,
    SAME_SUIT_GROUPS,
    TO_COLUMNS,
    TO_WASTE,
    UNLIMITED,
    Board,
)
from klondike_odds.engine.card_sets import hosts_are_alike
from klondike_odds.engine.cards import DISTINCT_CARDS, SUIT_FIELD, SUITS
from klondike_odds.engine.jit import inline, kernel
from klondike_odds.engine.moves import FIRST_RESERVE, FOUNDATION, WASTE
from klondike_odds.engine.shuffle import mix
from klondike_odds.game.rules import MAX_COLUMNS

_PER_DECK = 64
FLOOR = MOST_DECKS * _PER_DECK
"""The first pile's floor. The foundations follow the waste: for each deck, one a suit."""
LINKS = FLOOR + FOUNDATION + MOST_DECKS * SUITS

# Labels that no link has.
_ANY_HOST, _ANY_COLUMN, _FACE_DOWN, _TURNING = range(LINKS, LINKS + 4)
_HIGH_SALT = 1 << 62

Node = Any
"""A record of the type ``NODE``."""
NODE = np.dtype(
    [
        ("low", np.int64),  # the two halves of the key
        ("high", np.int64),
        ("next_up", np.int64),  # the card set that the foundations take
        ("safe", np.int64),  # the card set that the tableau will never need
        ("in_columns", np.int64),  # with one deck: the card set of the tableau
        ("carried", np.int64),  # and those of its cards that move along with the one under them
        ("foundation_cards", np.int16),
        ("talon_size", np.int16),
        ("waste_size", np.int16),
        ("redeals", np.int16),  # counted only if they are limited
        ("step", np.int64),  # the step from the parent
        ("parent", np.int32),
        ("depth", np.int32),
        ("users", np.int32),  # how many children are waiting or in use
        ("links", np.uint8, LINKS),
        ("last_hidden", np.uint8, MAX_COLUMNS),  # a column's last face-down piece, or its floor
    ],
    align=True,
)


@inline
def card_of(piece: int) -> int:
    return piece & _PER_DECK - 1


@inline
def under(node: Node, piece: int) -> int:
    """What a piece lies on."""
    return np.int64(node.links[piece & BYTE])  # type: ignore[return-value]


@inline
def top(node: Node, pile: int) -> int:
    """A pile's exposed piece, or its floor."""
    return under(node, FLOOR + pile)


@inline
def link(node: Node, piece: int, to: int) -> None:
    node.links[piece & BYTE] = to


@inline
def pile_at(board: Board, index: int) -> int:
    """The columns and then the reserves, numbered without a gap."""
    pile: int = index if index < board.columns else FIRST_RESERVE + index - board.columns
    return pile


@inline
def is_built(board: Board, node: Node, column: int, piece: int) -> bool:
    """Whether a face-up piece of a column lies on a face-up host."""
    host = under(node, piece)
    fits: bool = host != node.last_hidden[column] and (
        board.takes[card_of(host)] >> card_of(piece) & 1 == 1
    )
    return fits


@inline
def carries(board: Board, host: int, piece: int) -> bool:
    """Whether a face-up host takes a piece along when it moves."""
    fits: bool = board.takes[card_of(host)] >> card_of(piece) & 1 == 1
    return fits and not (board.groups == SAME_SUIT_GROUPS and (piece ^ host) & SUIT_FIELD)


@inline
def is_carried(board: Board, node: Node, column: int, piece: int) -> bool:
    """Whether a face-up piece of a column may move along with the one under it."""
    host = under(node, piece)
    return host != node.last_hidden[column] and carries(board, host, piece)


@inline
def _note_arrival(board: Board, node: Node, column: int, piece: int) -> None:
    node.in_columns |= 1 << card_of(piece)
    node.carried |= is_carried(board, node, column, piece) << card_of(piece)


@inline
def columns_to_be_covered(board: Board, node: Node) -> int:
    """How many columns, from the left, will still be dealt a card. The others' order is idle."""
    return min(node.talon_size, board.columns) if board.stock_goes == TO_COLUMNS else 0


@inline
def runs_can_shift(board: Board, node: Node) -> bool:
    """Whether it makes no difference on which of its hosts a built card lies."""
    return (
        board.groups == PARTIAL_GROUPS
        and hosts_are_alike(board)
        and columns_to_be_covered(board, node) == 0
    )


@inline
def toggle(node: Node, piece: int, label: int) -> None:
    """Put a link into the key, or take it out."""
    node.low ^= mix(piece << BYTE_BITS | label)
    node.high ^= mix(piece << BYTE_BITS | label | _HIGH_SALT)


@inline
def toggle_turning(board: Board, node: Node) -> None:
    """Put what matters of the stock's turning into the key, or take it out."""
    waste, size = np.int64(node.waste_size), node.talon_size
    if board.passes == UNLIMITED and (
        waste == size or (not board.reverse_draw and waste % board.draw == 0)
    ):
        waste *= 0
    toggle(node, (node.redeals << BYTE_BITS | size) << BYTE_BITS | waste, _TURNING)


@inline
def _label(board: Board, node: Node, to: int, is_shiftable: bool) -> int:
    if FLOOR + columns_to_be_covered(board, node) <= to < FLOOR + FIRST_RESERVE:
        return _ANY_COLUMN
    return _ANY_HOST if is_shiftable else to


@kernel
def _let_run_shift(board: Board, node: Node, column: int) -> None:
    """Forget on which hosts a column's last run lies, now that it is uncovered for good."""
    piece = top(node, column)
    while piece < FLOOR and is_built(board, node, column, piece):
        toggle(node, piece, under(node, piece))
        toggle(node, piece, _ANY_HOST)
        piece = under(node, piece)


@inline
def lift(board: Board, node: Node, pile: int, piece: int) -> None:
    """Take a piece, with all that is on it, off a column or a reserve."""
    below = under(node, piece)
    link(node, FLOOR + pile, below)
    if pile >= FIRST_RESERVE:
        toggle(node, piece, below)
        return
    node.in_columns &= ~(1 << card_of(piece))
    node.carried &= ~(1 << card_of(piece))
    shifts = runs_can_shift(board, node)
    is_shiftable = shifts and is_built(board, node, pile, piece)
    toggle(node, piece, _label(board, node, below, is_shiftable))
    if below >= FLOOR:
        return
    if below == node.last_hidden[pile]:
        node.last_hidden[pile] = under(node, below)
        toggle(node, below, _FACE_DOWN)
    elif shifts and not is_shiftable:
        _let_run_shift(board, node, pile)


@inline
def build(board: Board, node: Node, column: int, piece: int, last: int) -> None:
    """Put a lifted group on a column that takes it. ``last`` is the group's exposed piece."""
    host = top(node, column)
    link(node, piece, host)
    link(node, FLOOR + column, last)
    toggle(node, piece, _label(board, node, host, runs_can_shift(board, node)))
    _note_arrival(board, node, column, piece)


@inline
def push(node: Node, pile: int, piece: int) -> None:
    """Put a piece on a pile, and leave the key as it is."""
    link(node, piece, top(node, pile))
    link(node, FLOOR + pile, piece)


@kernel
def deal(board: Board, node: Node) -> None:
    """Deal from the stock onto the columns or the reserves."""
    first_pile, piles = 0, board.columns
    if board.stock_goes != TO_COLUMNS:
        first_pile, piles = FIRST_RESERVE, board.reserves
    place, dealt = next_in_stock(board, node), min(piles, node.talon_size)
    ordered = columns_to_be_covered(board, node)
    toggle_turning(board, node)
    node.talon_size -= dealt
    toggle_turning(board, node)
    for pile in range(first_pile, first_pile + dealt):
        piece = board.talon[place + pile - first_pile]
        toggle(node, piece, top(node, pile))
        push(node, pile, piece)
        if pile < FIRST_RESERVE:
            _note_arrival(board, node, pile, piece)
    for column in range(columns_to_be_covered(board, node), ordered):
        foot = top(node, column)
        while under(node, foot) < FLOOR:
            foot = under(node, foot)
        toggle(node, foot, FLOOR + column)
        toggle(node, foot, _ANY_COLUMN)
    for column in range(board.columns if ordered and runs_can_shift(board, node) else 0):
        _let_run_shift(board, node, column)


@kernel
def compute_key(board: Board, node: Node) -> None:
    """Work the key out from scratch."""
    node.low = node.high = 0
    toggle_turning(board, node)
    for index in range(board.columns + board.reserves + 1):
        pile = pile_at(board, index) if index < board.columns + board.reserves else WASTE
        piece, is_column = top(node, pile), index < board.columns
        is_shiftable, is_hidden = is_column and runs_can_shift(board, node), False
        while piece < FLOOR:
            is_hidden = is_hidden or (is_column and piece == node.last_hidden[pile])
            if is_hidden:
                toggle(node, piece, _FACE_DOWN)
            is_shiftable = is_shiftable and is_built(board, node, pile, piece)
            toggle(node, piece, _label(board, node, under(node, piece), is_shiftable))
            piece = under(node, piece)


@inline
def spread_talon(board: Board, node: Node) -> None:
    """Copy a node's stock and waste to the board, as pieces, if the game has a waste."""
    if board.stock_goes == TO_WASTE:
        board.talon_size, board.waste_size = node.talon_size, node.waste_size
        board.redeals = node.redeals
        piece = top(node, WASTE)
        for place in range(node.talon_size - 1, -1, -1):
            board.talon[place] = piece
            piece = under(node, piece)


@inline
def next_in_stock(board: Board, node: Node) -> int:
    """The place in the board's talon at which the node's stock begins."""
    place: int = board.talon_size - node.talon_size + node.waste_size
    return place


@inline
def _new_piece(copies: Any, card: int) -> int:
    copies[card] += 1
    piece: int = card + _PER_DECK * (copies[card] - 1)
    return piece


@kernel
def read_board(start: Board, board: Board, node: Node) -> None:
    """Make a node of the position on ``start``, and set ``board`` up for a search from it."""
    for floor in range(FLOOR, LINKS):
        link(node, floor, floor)
    node.in_columns = node.carried = 0
    copies = board.copies_up
    for card in range(DISTINCT_CARDS):
        copies[card] = 0
        for deck in range(start.copies_up[card]):
            push(node, FOUNDATION + SUITS * deck + card % SUITS, _new_piece(copies, card))
    for index in range(start.columns + start.reserves):
        pile = pile_at(start, index)
        if pile < FIRST_RESERVE:
            node.last_hidden[pile] = FLOOR + pile
        for place in range(start.height[pile]):
            piece = _new_piece(copies, start.cards[pile, place])
            push(node, pile, piece)
            if pile < FIRST_RESERVE:
                _note_arrival(board, node, pile, piece)
                if place < start.hidden[pile]:
                    node.last_hidden[pile] = piece
    for place in range(start.talon_size):
        board.talon[place] = _new_piece(copies, start.talon[place])
        if start.stock_goes == TO_WASTE:
            push(node, WASTE, board.talon[place])
    node.talon_size = board.talon_size = start.talon_size
    node.waste_size = start.waste_size
    node.redeals = 0 if start.passes == UNLIMITED else start.redeals
    node.next_up, node.foundation_cards = start.next_up, start.foundation_cards
    compute_key(board, node)
