"""What a search knows of its deal, and the state that every game of the search shares.

A card is *home* while it lies where it was dealt, in a column or in the stock, and it *leaves*
home exactly once. A *head* is the one face-up home card of a column.
"""

from enum import IntFlag
from typing import Any, NamedTuple

import numpy as np

from klondike_odds.engine.bits import WORD_BITS, count
from klondike_odds.engine.board import UNLIMITED, Board
from klondike_odds.engine.jit import inline, kernel
from klondike_odds.solver.fast.masks import BIT_OF

MOST_STOCK = 24
"""The table has this many marks for the waste's length."""
MOST_RUNGS = MOST_STOCK + 2
MOST_MOVES = 64
_KINDS, _MOST_FEATURES = 4, 40
# A move has its card in the lowest bits, then whether a redeal comes first, then its score.
CARD_BITS = 6
_SCORE_SHIFT = CARD_BITS + 1
UNSCORED = (1 << _SCORE_SHIFT) - 1
NOWHERE = -1

DEAD, ALIVE, UNDECIDED = range(3)


class Pruning(IntFlag):
    """The rules that can be switched off, one by one, without changing any verdict."""

    SAFE_CARDS = 1
    LAST_STOCK_CARD = 2
    WASTE_DOMINANCE = 4
    LAZY_STOCK = 8
    PULLED_CARDS = 16
    BORROWED_POOL = 32
    KEPT_POOL = 64
    ORDER_GAME = 128
    SAFE_WASTE = 256


EVERY_PRUNING = ~Pruning(0)

Task = Any
"""A record of the type ``TASK``."""

TASK = np.dtype(
    [
        # The rules.
        ("deck", np.int64),
        ("draw", np.int64),
        ("every_draw", np.int64),  # bits 0, draw, 2 * draw, ...
        ("worry_back", np.bool_),
        ("space_takes", np.int64),  # the cards that may fill an empty column
        *((str(rule.name).lower(), np.bool_) for rule in Pruning),
        # The relaxations, loosest first. Each models its first `exact` stock cards only.
        # Past the last rung the pool is empty: the order game, even where no rung is.
        ("rungs", np.int64),
        ("follows_waste", np.bool_),  # whether only the last rung asks, of the turned cards
        ("exact", np.int64, MOST_RUNGS),
        ("pool", np.int64, MOST_RUNGS),
        # The deal.
        ("passes", np.int64),  # those left, the current one included, or 0 for unlimited
        ("stock_cards", np.int64),
        ("stock_order", np.int64, MOST_STOCK),
        ("place", np.int64, WORD_BITS),  # a card's index in stock_order, or NOWHERE
        ("beneath", np.int64, WORD_BITS),  # the card that a column card was dealt on, or NOWHERE
        ("depth", np.int64, WORD_BITS),  # how many cards were dealt under it
        # The search.
        ("max_nodes", np.int64),
        ("nodes", np.int64),
        ("node_limit", np.int64),
        ("restarts", np.int64),
        ("asks_first", np.bool_),
        # The order of moves.
        ("weights", np.int64, (_KINDS, _MOST_FEATURES)),
        ("card_scores", np.int64, (2, WORD_BITS)),  # what never changes, unblocked and blocked
        ("lower", np.int64, WORD_BITS),  # the lower cards of a card's suit
        # Where the children of the newest frame are in the table.
        ("child_keys", np.int64, MOST_MOVES),
        ("child_marks", np.int64, MOST_MOVES),
    ],
    align=True,
)


class State(NamedTuple):
    left: int
    """The cards that have left home."""
    heads: int
    stock: int
    """A bit for each place of ``stock_order`` whose card is still home."""
    waste: int
    """How many of those lie in the waste."""
    redeals: int
    spaces: int
    """How many columns have no home card."""


Frame = Any
"""A record with ``FRAME_FIELDS``: one level of a search's stack."""

FRAME_FIELDS = [
    *((name, np.int64) for name in State._fields),
    ("blocked", np.int64),
    ("needs", np.int64),
    ("movable", np.int64),
    ("move_count", np.int64),
    ("moves", np.int64, MOST_MOVES),
]


@inline
def store(frame: Frame, state: State) -> None:
    frame.left, frame.heads, frame.stock, frame.waste, frame.redeals, frame.spaces = state


@inline
def load(frame: Frame) -> State:
    return State(frame.left, frame.heads, frame.stock, frame.waste, frame.redeals, frame.spaces)


@inline
def plain_waste(task: Task, waste: int, stock: int) -> int:
    """The waste's length, or zero where free redeals make that the same thing."""
    size = count(stock)
    if task.passes:
        return min(waste, size)
    return 0 if waste >= size or task.every_draw >> waste & 1 else waste


@inline
def _turn_up(task: Task, state: State, card: int) -> State:
    """Make a card the head of its column. One that lies alone, as if in a space, has left."""
    left, heads, stock, waste, redeals, spaces = state
    if card == NOWHERE:
        return State(left, heads, stock, waste, redeals, spaces + 1)
    if task.depth[card] == 0 and task.space_takes >> card & 1:
        return State(left | 1 << card, heads, stock, waste, redeals, spaces + 1)
    return State(left, heads | 1 << card, stock, waste, redeals, spaces)


@inline
def after_leaving(task: Task, state: State, move: int) -> State:
    """The state after a head or a stock card leaves home."""
    left, heads, stock, waste, redeals, spaces = state
    card = card_of(move)
    left |= 1 << card
    place = task.place[card]
    if place == NOWHERE:
        lifted = State(left, heads ^ 1 << card, stock, waste, redeals, spaces)
        return _turn_up(task, lifted, task.beneath[card])
    stock ^= 1 << place
    waste = plain_waste(task, count(stock & (1 << place) - 1), stock)
    return State(left, heads, stock, waste, redeals + (move >> CARD_BITS & 1), spaces)


@inline
def new_move(card: int, redeal: int) -> int:
    """A move: the card that leaves, and whether a counted redeal comes first."""
    return card | redeal << CARD_BITS


@inline
def scored(move: int, score: int) -> int:
    """A move with how good it looks, so that a better move is a larger number."""
    return move | score << _SCORE_SHIFT


@inline
def card_of(move: int) -> int:
    return move & (1 << CARD_BITS) - 1


@kernel
def read_board(task: Task, board: Board) -> tuple[State, int]:
    """Take the board's position as the deal. Returns its state and its foundation cards."""
    home = task.stock_cards = 0
    task.passes = 0 if board.passes == UNLIMITED else board.passes - board.redeals
    for rung in range(task.rungs):
        task.pool[rung] = 0
    for place in range(board.talon_size):
        card = BIT_OF[board.talon[place]]
        task.stock_order[place], task.place[card] = card, place
        task.stock_cards |= 1 << card
        for rung in range(task.rungs):
            task.pool[rung] |= (place >= task.exact[rung]) << card
    stock = (1 << board.talon_size) - 1
    waste = plain_waste(task, board.waste_size, stock)
    state = State(home, home, stock, waste, home, home)
    for column in range(board.columns):
        card = NOWHERE
        for depth in range(min(board.hidden[column] + 1, board.height[column])):
            beneath, card = card, BIT_OF[board.cards[column, depth]]
            task.place[card], task.beneath[card], task.depth[card] = NOWHERE, beneath, depth
            home |= 1 << card
        state = _turn_up(task, state, card)
    up = 0
    for card in range(board.deck_size):
        up |= board.copies_up[card] << BIT_OF[card]
    left = state.left | task.deck & ~home & ~task.stock_cards
    return State(left, state.heads, stock, waste, state.redeals, state.spaces), up
