"""The floating game: a looser game that forgets where the cards lie that have left home.

A card is at *home* until it is on a foundation, or at a column's end where it could be put back.
From then on it *floats*. It is up once all lower cards of its suit have left home, it may come down
again, and it may lie wherever there is room. Room is counted: each host takes one card, and so does
each column with no card at home.

A real move either changes nothing here, or is a move here, for which the real table shows that
there is room. So a position that is lost here is lost. A state is only the cards that have left and
the length of the stock, so one answer settles every arrangement of those cards.
"""

from dataclasses import replace

import numpy as np

from klondike_odds.engine.arrays import Ints
from klondike_odds.engine.bits import count, highest, lowest
from klondike_odds.engine.board import Board, is_placed, list_pile, pile_at, top, under
from klondike_odds.engine.card_sets import (
    and_higher_in_suit,
    in_other_suits,
    lower_in_suit,
    safe_cards,
)
from klondike_odds.engine.cards import ACES, DISTINCT_CARDS, FLOOR, SUITS, has
from klondike_odds.engine.jit import inline, kernel
from klondike_odds.engine.moves import WASTE
from klondike_odds.engine.properties import Property, holds
from klondike_odds.engine.records import Array, Record, field
from klondike_odds.engine.shuffle import mix
from klondike_odds.engine.tables import TO_WASTE, RuleTables, tables_of
from klondike_odds.game.rules import Rules

_EASY = 1000
_STATES_A_NODE, _LEAST_STATES = 8, 200
"""What the questions may take in all, for each node of the real search, and the least for one."""
_TURN = 1 << DISTINCT_CARDS
"""Among moves, a turn of the stock. In a key, one card of the stock."""
_ALIVE = 1 << 62
_SLOTS = 1 << 19


class _State(Record):
    left: int  # the cards that have left home
    stock: int  # its length
    home: int  # the places of the other cards
    moves: int  # the places that are yet to be tried, and ``_TURN``


class Floating(Record):
    """Each card has a *place*. A pile's places are in a row, from its bottom up."""

    rules: RuleTables  # with worrying back
    easy: int  # the nodes spent on a deal before the first question
    states: int  # searched for this deal; 0 until it is laid out
    cards: Array[int] = field(DISTINCT_CARDS)  # by place
    place_count: int
    # Sets of places.
    piles: Array[int] = field(WASTE + 1)  # with the cards that are still to come
    pile_count: int
    covers: int  # on a card that leaves home as soon as it shows
    turned: Array[int] = field(DISTINCT_CARDS + 1)  # out of the stock, by its length
    path: Array[_State] = field(2 * DISTINCT_CARDS + 1, of=_State)
    # Whole keys, with ``_ALIVE`` if they are. A newer one takes the slot of an older.
    answers: Array[int] = field(_SLOTS)
    scratch: Array[int] = field(DISTINCT_CARDS)


def new_floating(rules: Rules) -> Floating | None:
    """The floating game, for rules in which every card has one home and is never buried again."""
    fits = holds(rules, Property.ONE_DECK | Property.CHAINS | Property.STEADY_STOCK)
    if not fits or rules.passes != 1 or rules.stock == "columns":
        return None
    game = Floating.new()
    game.rules, game.easy = tables_of(replace(rules, worry_back=True)), _EASY
    return game


@inline
def forget_deal(game: Floating | None) -> None:
    if game is not None:
        game.states = 0


@kernel
def _lay_out(game: Floating, start: Board) -> None:
    """Give each card its place, and clear the answers."""
    rules, place = game.rules, 0
    for slot in range(_SLOTS):
        game.answers[slot] = 0
    for stock in range(len(game.turned)):
        game.turned[stock] = -1
    game.pile_count = rules.columns + rules.reserves + (rules.stock_goes == TO_WASTE)
    game.covers, game.states = 0, 1
    for index in range(game.pile_count):
        pile, first = WASTE, place
        if index < rules.columns + rules.reserves:
            pile = pile_at(rules, index)
            for card in game.scratch[list_pile(start, pile, game.scratch) :]:
                game.covers |= (place > first and is_placed(start, under(start, card))) << place
                game.cards[place], place = card, place + 1
        if pile >= rules.stock_goes:
            for at in range(pile - rules.stock_goes, start.talon_size, rules.piles_dealt):
                for stock in range(start.talon_size - at, len(game.turned)):
                    game.turned[stock] ^= 1 << place
                game.cards[place], place = start.talon[at], place + 1
        game.piles[index] = (1 << place) - (1 << first)
    game.place_count = place


@inline
def _match(rules: RuleTables, guests: int, hosts: int) -> tuple[int, int]:
    """Pair as many as can be, and return the rest of each. All hosts of a card are alike."""
    for change in range(SUITS):
        if rules.suits_built >> change & 1:
            taken = in_other_suits(guests, change) << SUITS & hosts
            guests, hosts = guests ^ in_other_suits(taken, change) >> SUITS, hosts ^ taken
    return guests, hosts


@inline
def _has_room(rules: RuleTables, guests: int, hosts: int, up: int, spaces: int) -> bool:
    """A host comes down wherever one is lacking, since it needs at most the guest's space."""
    while guests:
        guests, hosts = _match(rules, guests, hosts)
        guests, still_up = _match(rules, guests, up)
        spaces -= count(guests)
        if spaces < 0 or guests & ~rules.space_takes:
            return False
        guests, up = up ^ still_up, still_up
    return True


@inline
def _moves(game: Floating, state: _State) -> int:
    """The places whose card can leave, and ``_TURN``; or only a card that goes up at no cost.

    That is a safe card, or one from outside the columns, which is no less at hand once it is up.
    """
    rules, up = game.rules, ~and_higher_in_suit(~state.left)
    guests, rising = state.left ^ up, (up << SUITS | ACES) & ~up & rules.deck
    hosts, tops, spaces = guests, 0, 0
    for index in range(game.pile_count):
        pile = state.home & game.piles[index]
        if pile:
            tops |= 1 << highest(pile)
            hosts |= (index < rules.columns) << game.cards[highest(pile)]
        else:
            spaces += index < rules.columns
    moves, forced = _TURN * (state.stock > 0), rising & (safe_cards(rules, rising) | ~hosts)
    while tops:
        place, tops = lowest(tops), tops & tops - 1
        card = game.cards[place]
        if has(forced, card):
            return 1 << place
        # To go up it must be bare. To cross, it may keep a card that moves along with it.
        others = hosts & ~(1 << card)
        if has(rising, card) and _has_room(
            rules, guests, others, up & ~lower_in_suit(card), spaces
        ):
            moves |= 1 << place
        else:
            others = hosts if rules.carries[card] & state.left else others
            moves |= _has_room(rules, guests | 1 << card, others, up, spaces) << place
    return moves


@inline
def _play_next(game: Floating, before: _State, after: _State) -> None:
    place = lowest(before.moves)
    before.moves ^= 1 << place
    after.left, after.home, after.stock = before.left, before.home, before.stock
    if 1 << place == _TURN:
        after.stock = max(before.stock - game.rules.piles_dealt * game.rules.draw, 0)
        after.home |= game.turned[after.stock] & ~game.turned[before.stock]
        return
    while True:
        after.left, after.home = after.left | 1 << game.cards[place], after.home ^ 1 << place
        if not game.covers >> place & 1:
            return
        place -= 1


@inline
def _key_and_slot(state: _State) -> tuple[int, np.uint64]:
    key = ~(state.left | state.stock * _TURN) & _ALIVE - 1
    return key, np.uint64(mix(key) & _SLOTS - 1)


@kernel
def _search(game: Floating, most_states: int, stop: Ints) -> bool:
    """Whether the path's first state is proved lost. No state can come again within a line."""
    depth = 0
    game.path[0].moves = _moves(game, game.path[0])
    while depth >= 0 and game.states < most_states and not stop[0]:
        before, after = game.path[depth], game.path[depth + 1]
        if not before.moves:
            key, slot = _key_and_slot(before)
            game.answers[slot], depth = key, depth - 1
            continue
        _play_next(game, before, after)
        key, slot = _key_and_slot(after)
        if game.answers[slot] == key | _ALIVE or after.left == game.rules.deck:
            for state in game.path[: depth + 1]:
                key, slot = _key_and_slot(state)
                game.answers[slot] = key | _ALIVE
            break
        if game.answers[slot] != key:
            after.moves, depth = _moves(game, after), depth + 1
            game.states += 1
    return depth < 0


@kernel
def sinks(game: Floating | None, start: Board, board: Board, spent: int, stop: Ints) -> bool:
    """Whether a position is proved lost, with so many nodes ``spent`` on its deal."""
    if game is None:  # Alone in its test, so that Numba compiles no more for a game without one.
        return False
    if spent < game.easy:
        return False
    if not game.states:
        _lay_out(game, start)
    state = game.path[0]
    state.left, state.stock, state.home = board.up[0], board.talon_size - board.waste_size, 0
    for column in range(game.rules.columns):
        card = top(board, column)
        while card != FLOOR and is_placed(board, card):
            state.left, card = state.left | 1 << card, under(board, card)
    key, slot = _key_and_slot(state)
    if game.answers[slot] & ~_ALIVE == key:
        return game.answers[slot] == key
    if state.left == game.rules.deck or game.states + _LEAST_STATES > spent * _STATES_A_NODE:
        return False
    for place in range(game.place_count):
        state.home |= (not has(state.left, game.cards[place])) << place
    state.home &= game.turned[state.stock]
    return _search(game, spent * _STATES_A_NODE, stop)
