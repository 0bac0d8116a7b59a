"""What the planner knows of a position, for any rule set, and the moves that change it.

A state holds no unseen card, only how many lie where. Ranks are renamed so that the base is the
ace. A *kind* is a ``Card`` number, and a *card* is its kind plus 64 for each earlier copy in play.
Each pile is a linked list from its exposed card down, so a run of any length moves at once.
The rules come as an empty engine board whose base is the ace.
"""

from typing import Any

import numpy as np

from klondike_odds.engine.arrays import Ints
from klondike_odds.engine.board import (
    MOST_CARDS,
    PILES,
    SAME_SUIT_GROUPS,
    TO_COLUMNS,
    TO_WASTE,
    UNLIMITED,
    Board,
)
from klondike_odds.engine.board_moves import draw_to_waste
from klondike_odds.engine.card_sets import ACES, whole_deck
from klondike_odds.engine.jit import inline, kernel
from klondike_odds.engine.moves import FIRST_RESERVE, FOUNDATION, STOCK, WASTE, pack
from klondike_odds.engine.rule_keys import EVERY_VALUE, Handled
from klondike_odds.engine.shuffle import mix
from klondike_odds.game.rules import MAX_COLUMNS
from klondike_odds.players.referee import UNSEEN, after_turns

State = Any
"""A record of the type ``STATE``."""

HANDLED: Handled = {
    "draw": EVERY_VALUE,
    "passes": EVERY_VALUE,
    "reverse_draw": EVERY_VALUE,
    "worry_back": EVERY_VALUE,
    "build": ("alternate-color", "same-color", "same-suit", "any-but-own", "any"),
    "groups": ("partial", "whole", "same-suit"),
    "spaces": ("kings", "any", "none"),
    "decks": EVERY_VALUE,
    "ranks": EVERY_VALUE,
    "columns": EVERY_VALUE,
    "face_up": EVERY_VALUE,
    "stock": ("waste", "columns", "reserves"),
    "reserves": EVERY_VALUE,
    "base": ("ace", "dealt"),
    "deal_when": ("any-time", "standstill"),
}
"""The rules that a state plays as ``Position`` does."""

MOST_DECKS = 3
COPY = 64
"""What a card's number grows by for each copy."""
NONE = 255
"""No card: an empty pile's top, what lies under a pile's first seen card, or nothing pending."""
LINE_ROOM = 4096
"""The length of a *line*: element 0 counts the moves made so far, which follow it."""
_MANY_PASSES = 8
_ON_TABLE = MOST_DECKS * COPY

STATE = np.dtype(
    [
        ("up", np.int64, MOST_DECKS),  # the kinds with at least 1, 2, 3 copies on the foundations
        ("in_play", np.int64, MOST_DECKS),  # by copy, the kinds that are seen and not up
        ("runs", np.int64, MAX_COLUMNS),  # the kinds at a column's end that can move together
        # Hashes of the cards that have left home, of those that are up, and of what is on what.
        ("home_key", np.int64),
        ("up_key", np.int64),
        ("place_key", np.int64),
        # These four repeat the rules, so that the engine can draw, and list the cards in reach.
        ("passes", np.int64),
        ("draw", np.int16),
        ("reverse_draw", np.int16),
        ("stock_goes", np.int16),
        ("redeals", np.int16),
        ("waste_size", np.int16),
        ("talon_size", np.int16),  # of the cards that have been seen
        ("unseen_stock", np.int16),
        ("face_down", np.int16),
        ("foundation_cards", np.int16),
        ("pending", np.int16),  # the column, or ``STOCK``, that is about to show unseen cards
        ("top", np.uint8, PILES),
        ("head", np.uint8, MAX_COLUMNS),  # the deepest card of a column's run
        ("hidden", np.uint8, MAX_COLUMNS),
        ("under", np.uint8, MOST_DECKS * COPY),
        ("talon", np.uint8, MOST_CARDS),  # the waste, bottom first, then the stock, top first
    ],
    align=True,
)


@inline
def kind_of(card: int) -> int:
    return card & COPY - 1


@inline
def has(kinds: int, card: int) -> bool:
    """Whether a card's kind is in a set."""
    return kinds >> kind_of(card) & 1 == 1


@inline
def widened(byte: int) -> int:
    """A state's byte as an int64. Left unsigned, it would compile each callee a second time."""
    return np.int64(byte)  # type: ignore[return-value]


@inline
def hashed(number: int) -> int:
    """A term of a key. It has 52 bits, so that sums never wrap."""
    return mix(number + 1) >> 12


@inline
def next_up(rules: Board, state: State) -> int:
    """The kinds that the foundations take."""
    kinds = 0
    for deck in range(rules.decks):
        kinds |= (state.up[deck] << 4 | ACES) & ~state.up[deck]
    return kinds & whole_deck(rules)


@inline
def foundation_tops(rules: Board, state: State) -> int:
    kinds = 0
    for deck in range(rules.decks):
        kinds |= state.up[deck] & ~(state.up[deck] >> 4)
    return kinds


@inline
def has_many_passes(rules: Board, state: State) -> bool:
    """Whether so many are left that using one up costs next to nothing."""
    has_many: bool = rules.passes - state.redeals >= _MANY_PASSES
    return has_many


@inline
def unseen_copies(rules: Board, state: State, kind: int) -> int:
    copies: int = rules.decks
    for deck in range(rules.decks):
        copies -= (state.up[deck] >> kind & 1) + (state.in_play[deck] >> kind & 1)
    return copies


@inline
def _bring_into_play(state: State, kind: int) -> int:
    copy = 0
    while state.in_play[copy] >> kind & 1:
        copy += 1
    state.in_play[copy] |= 1 << kind
    return kind + COPY * copy


@inline
def _put_up(state: State, kind: int) -> None:
    deck = 0
    while state.up[deck] >> kind & 1:
        deck += 1
    state.up[deck] |= 1 << kind
    state.up_key += hashed(kind)
    state.foundation_cards += 1


@inline
def _take_down(state: State, kind: int) -> None:
    deck = MOST_DECKS - 1
    while not state.up[deck] >> kind & 1:
        deck -= 1
    state.up[deck] ^= 1 << kind
    state.up_key -= hashed(kind)
    state.foundation_cards -= 1


@inline
def is_home(rules: Board, state: State, column: int, card: int) -> bool:
    """Whether a column's card lies where it could not be put back."""
    host = state.under[card]
    if host == NONE:
        return bool(state.hidden[column]) or not has(rules.space_takes, card)
    return not has(rules.takes[kind_of(host)], card)


@inline
def joins(rules: Board, card: int, host: int) -> bool:
    """Whether a card that lies on this one moves with it."""
    if host == NONE or (rules.groups == SAME_SUIT_GROUPS and (card ^ host) & 3):
        return False
    return has(rules.takes[kind_of(host)], card)


@inline
def _find_run(rules: Board, state: State, column: int) -> None:
    card = widened(state.top[column])
    run = 0
    if card != NONE:
        run = 1 << kind_of(card)
        while joins(rules, card, widened(state.under[card])):
            card = widened(state.under[card])
            run |= 1 << kind_of(card)
    state.runs[column], state.head[column] = run, card


@inline
def _resting(rules: Board, state: State, card: int, pile: int) -> int:
    """A card's term of ``place_key``. Only a stock still to be dealt tells columns apart."""
    support = widened(state.under[card])
    if support == NONE:
        is_told_apart = state.hidden[pile] or (
            rules.stock_goes == TO_COLUMNS and state.unseen_stock
        )
        support = _ON_TABLE + (1 + pile if is_told_apart else 0)
    return hashed((card + 1) << 8 | support)


@inline
def _stack(rules: Board, state: State, pile: int, card: int, last: int, run: int) -> None:
    """Put a card on a pile, with the run from it to ``last``."""
    host = widened(state.top[pile])
    state.under[card], state.top[pile] = host, last
    if pile < FIRST_RESERVE:
        if joins(rules, card, host):
            state.runs[pile] |= run
        else:
            state.runs[pile], state.head[pile] = run, card


@inline
def write_move(line: Ints, choice: int) -> None:
    if line[0] < LINE_ROOM - 1:
        line[0] += 1
        line[line[0]] = choice


@kernel
def move_card(rules: Board, state: State, card: int, source: int, target: int, line: Ints) -> None:
    """Make a legal move. One that uncovers a face-down card leaves its column pending."""
    kind = kind_of(card)
    last, run = card, 1 << kind
    write_move(line, pack(kind, source, target))
    if source < FIRST_RESERVE:
        last, run = widened(state.top[source]), state.runs[source] & 2 * run - 1
        state.home_key += hashed(card) * is_home(rules, state, source, card)
        state.place_key -= _resting(rules, state, card, source)
        state.top[source] = state.under[card]
        state.runs[source] ^= run
        if not state.runs[source]:
            _find_run(rules, state, source)
            if state.top[source] == NONE and state.hidden[source]:
                state.pending = source
    elif source == FOUNDATION:
        _take_down(state, kind)
        last = card = _bring_into_play(state, kind)
    else:
        state.home_key += hashed(card)
        if source == WASTE:
            state.waste_size -= 1
            state.talon_size -= 1
            for place in range(state.waste_size, state.talon_size):
                state.talon[place] = state.talon[place + 1]
        else:
            state.top[source] = state.under[card]
    if target == FOUNDATION:
        state.in_play[card // COPY] ^= run
        _put_up(state, kind)
    else:
        _stack(rules, state, target, card, last, run)
        state.place_key += _resting(rules, state, card, target)


@kernel
def turn_seen_stock(state: State, turns: int, line: Ints) -> None:
    """Make this many legal draws and redeals, none of which shows an unseen card."""
    write_move(line, after_turns(turns, 0))
    for _ in range(turns):
        if state.waste_size < state.talon_size:
            draw_to_waste(state)
        else:
            state.waste_size = 0
            state.redeals += state.passes != UNLIMITED


@inline
def cards_pending(rules: Board, state: State) -> int:
    """How many unseen cards are about to show."""
    if state.pending != STOCK:
        return 1
    drawn: int = rules.columns if rules.stock_goes == TO_COLUMNS else rules.reserves or rules.draw
    return min(drawn, widened(state.unseen_stock))


@kernel
def reveal(rules: Board, state: State, kinds: Ints) -> None:
    """Let the pending cards turn out to be the first of these."""
    count, pile = cards_pending(rules, state), widened(state.pending)
    state.pending = NONE
    if pile == STOCK:
        state.unseen_stock -= count
        pile = 0 if rules.stock_goes == TO_COLUMNS else FIRST_RESERVE
        if rules.stock_goes == TO_WASTE:
            for at in range(count):
                state.talon[state.talon_size + at] = _bring_into_play(state, kinds[at])
            state.talon_size += count
            draw_to_waste(state)
            return
    else:
        state.hidden[pile] -= 1
        state.face_down -= 1
    for at in range(count):
        card = _bring_into_play(state, kinds[at])
        _stack(rules, state, pile + at, card, card, 1 << kinds[at])


@kernel
def list_unseen(rules: Board, state: State, kinds: Ints) -> int:
    """Write the kind of each unseen card, in the order of a new deck, and return their number."""
    count = 0
    for kind in range(4 * rules.ranks):
        for _ in range(unseen_copies(rules, state, kind)):
            kinds[count] = kind
            count += 1
    return count


@inline
def kind_on(board: Board, card: int) -> int:
    """The kind of a ``Card`` of this board's game."""
    kind: int = 4 * board.level[card] + (card & 3)
    return kind


@inline
def card_on(board: Board, kind: int) -> int:
    """The ``Card`` of this board's game that the planner knows as this kind."""
    card: int = (kind + 4 * (board.base_rank - 1)) % (4 * board.ranks)
    return card


@kernel
def read_state(rules: Board, state: State, board: Board) -> None:
    """Take the position from a blind player's board."""
    state.passes, state.draw = board.passes, board.draw
    state.reverse_draw, state.stock_goes = board.reverse_draw, board.stock_goes
    state.redeals = 0 if board.passes == UNLIMITED else board.redeals
    state.waste_size, state.pending = board.waste_size, NONE
    state.talon_size = state.unseen_stock = state.face_down = state.foundation_cards = 0
    state.home_key = state.up_key = state.place_key = 0
    for deck in range(MOST_DECKS):
        state.up[deck] = state.in_play[deck] = 0
    for card in range(4 * board.ranks):
        for _ in range(board.copies_up[card]):
            _put_up(state, kind_on(board, card))
    for place in range(board.talon_size):
        if board.talon[place] == UNSEEN:
            state.unseen_stock += 1
        else:
            state.talon[place] = _bring_into_play(state, kind_on(board, board.talon[place]))
            state.talon_size += 1
    for pile in range(PILES):
        state.top[pile], hidden = NONE, 0
        if pile < board.columns:
            hidden = state.hidden[pile] = board.hidden[pile]
            state.face_down += hidden
            state.runs[pile], state.head[pile] = 0, NONE
        for place in range(hidden, board.height[pile]):
            card = _bring_into_play(state, kind_on(board, board.cards[pile, place]))
            _stack(rules, state, pile, card, card, 1 << kind_of(card))
