"""What a search knows of its deal, and the state that every game of the search shares.

A card is *home* while it lies where it was dealt, in a column or in the stock, and it *leaves*
home exactly once. A *head* is the uppermost home card of a column.
"""

from enum import IntFlag
from typing import NamedTuple

from klondike_odds.engine.arrays import Ints
from klondike_odds.engine.bits import WORD_BITS, count
from klondike_odds.engine.board import Board, is_placed, top, under
from klondike_odds.engine.cards import FLOOR, has
from klondike_odds.engine.jit import inline, kernel
from klondike_odds.engine.records import Array, Record, field
from klondike_odds.engine.tables import UNLIMITED, RuleTables
from klondike_odds.solver.fast.masks import BIT_OF

MOST_STOCK = 48
"""A set of places in the stock, or of lengths of the waste, must fit one integer."""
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
    LAYERS = 512
    FORGETS_KEPT = 1024


EVERY_PRUNING = ~Pruning(0)


class Tableau(Record):
    """What ``housing.house`` must know of a game. Other searches use it too."""

    deck: int
    space_takes: int  # the cards that may fill an empty column
    pulled_cards: bool  # the switch of that ``Pruning``


class Task(Tableau):
    # The rules.
    draw: int
    every_draw: int  # bits 0, draw, 2 * draw, ...
    worry_back: bool
    # A switch for each other ``Pruning``.
    safe_cards: bool
    last_stock_card: bool
    waste_dominance: bool
    lazy_stock: bool
    borrowed_pool: bool
    kept_pool: bool
    order_game: bool
    safe_waste: bool
    layers: bool
    forgets_kept: bool
    # The relaxations, loosest first. Each models its first `exact` stock cards only.
    # Past the last rung the pool is empty: the order game, even where no rung is.
    rungs: int
    follows_waste: bool  # whether only the last rung asks, of the turned cards
    exact: Array[int] = field(MOST_RUNGS)
    pool: Array[int] = field(MOST_RUNGS)
    # The deal.
    passes: int  # those left, the current one included, or 0 for unlimited
    stock_cards: int
    stock_order: Array[int] = field(MOST_STOCK)
    place: Array[int] = field(WORD_BITS)  # a card's index in stock_order, or NOWHERE
    beneath: Array[int] = field(WORD_BITS)  # the card that a column card was dealt on, or NOWHERE
    followers: int  # the home cards that have a place, and so leave as soon as they are exposed
    # The search.
    max_nodes: int
    nodes: int
    node_limit: int
    restarts: int
    asks_first: bool
    # The order of moves.
    weights: Ints = field(_KINDS, _MOST_FEATURES)
    card_scores: Ints = field(2, WORD_BITS)  # what never changes, unblocked and blocked
    lower: Array[int] = field(WORD_BITS)  # the lower cards of a card's suit
    # Where the children of the newest frame are in the table.
    child_keys: Array[int] = field(MOST_MOVES)
    child_marks: Array[int] = field(MOST_MOVES)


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


class Frame(Record):
    """One level of a search's stack. It starts with a ``State``.

    Both searches use the one type, so that the kernels they share are compiled once.
    """

    left: int
    heads: int
    stock: int
    waste: int
    redeals: int
    spaces: int
    blocked: int
    needs: int
    movable: int
    # For a relaxation.
    rung: int
    rung_to_ask: int  # BORROWED once there is none
    nodes_before: int
    is_asking: bool
    is_scored: bool
    # For the real game.
    is_forced: bool
    first_arrangement: int  # this node's, as indices into the shared list
    arrangements_end: int
    unexpanded: int
    # Its child in hand: a move, from one arrangement, to a foundation or to the tableau.
    move: int
    arrangement: int
    target: int
    # For both.
    move_count: int
    moves: Array[int] = field(MOST_MOVES)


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
    """Make a card the head of its column.

    One that lies alone, as if in a space, has left. So has one that was dealt face up on a host:
    it lies there like any placed card, and brings its host along, so the free places count right.
    """
    left, heads, stock, waste, redeals, spaces = state
    while card != NOWHERE and task.followers >> card & 1:
        left, card = left | 1 << card, task.beneath[card]
    if card == NOWHERE:
        return State(left, heads, stock, waste, redeals, spaces + 1)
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
def read_board(task: Task, rules: RuleTables, board: Board) -> tuple[State, int]:
    """Take the board's position as the deal. Returns its state and its foundation cards."""
    home = task.stock_cards = task.followers = 0
    task.passes = 0 if rules.passes == UNLIMITED else rules.passes - board.redeals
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
    for column in range(rules.columns):
        piece = top(board, column)
        exposed = BIT_OF[piece] if piece != FLOOR else NOWHERE
        while piece != FLOOR:
            card, host = BIT_OF[piece], under(board, piece)
            has_place = has(rules.space_takes, piece) if host == FLOOR else is_placed(board, piece)
            task.place[card], task.beneath[card] = (
                NOWHERE,
                BIT_OF[host] if host != FLOOR else NOWHERE,
            )
            task.followers |= has_place << card
            home, piece = home | 1 << card, host
        state = _turn_up(task, state, exposed)
    up = 0
    for card in range(rules.deck_size):
        up |= has(board.up[0], card) << BIT_OF[card]
    left = state.left | task.deck & ~home & ~task.stock_cards
    return State(left, state.heads, stock, waste, state.redeals, state.spaces), up
