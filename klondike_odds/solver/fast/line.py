"""Turning the real search's win into ordinary moves, by playing it on a board.

The search says only which card goes up or into the tableau next. Here the stock is turned, and
runs are shifted out of the way, to make each such *step* possible.
"""

from klondike_odds.engine.arrays import Ints
from klondike_odds.engine.board import NO_PILE, Board, cover_of, top
from klondike_odds.engine.cards import has
from klondike_odds.engine.jit import inline, kernel
from klondike_odds.engine.legal import first_target, move_out_of_a_space, turning_move
from klondike_odds.engine.moves import FOUNDATION, WASTE, append, pack
from klondike_odds.engine.play import play
from klondike_odds.engine.records import Array
from klondike_odds.engine.tables import RuleTables
from klondike_odds.solver.fast.masks import BIT_OF, CARD_OF
from klondike_odds.solver.fast.real import UP, Arrangement, Memory
from klondike_odds.solver.fast.state import NOWHERE, Frame, card_of

LINE_ROOM = 1 << 14
"""The length of the array for a line. Element 0 counts the moves that follow."""


@kernel
def _find(rules: RuleTables, board: Board, card: int) -> tuple[int, int]:
    """The pile that holds a card, and the card that covers it there."""
    for column in range(rules.columns):
        if has(board.runs[column], card):
            return column, NOWHERE if top(board, column) == card else cover_of(board, column, card)
    return FOUNDATION if has(board.up[0], card) else WASTE, NOWHERE


@kernel
def _toward_tableau(rules: RuleTables, board: Board, card: int, source: int) -> tuple[int, bool]:
    """The move of a card to a host or a space, or else one that makes a space; and which it is."""
    target = first_target(rules, board, card, source)
    if target != NO_PILE:
        return pack(card, source, target), True
    return move_out_of_a_space(rules, board, 0), False


@kernel
def _toward(rules: RuleTables, board: Board, card: int, goes_up: bool) -> tuple[int, bool]:
    """The next move of a step, or 0 if there is none, and whether it completes the step."""
    source, cover = _find(rules, board, card)
    if source == WASTE and (not board.waste_size or board.talon[board.waste_size - 1] != card):
        return turning_move(rules, board), False
    if goes_up and cover == NOWHERE:
        return pack(card, source, FOUNDATION), True
    move, arrives = _toward_tableau(rules, board, cover if goes_up else card, source)
    return move, arrives and not goes_up


@inline
def _misplaced(rules: RuleTables, board: Board, up: int) -> int:
    """The lowest card that must go up or come back for the foundations to hold ``up``."""
    for card in range(rules.deck_size):
        if up >> BIT_OF[card] & 1 != has(board.up[0], card):
            return card
    return NOWHERE


@inline
def _next_arrangement(arrangements: Array[Arrangement], frame: Frame, arrangement: int) -> int:
    """The one after ``arrangement`` on the way to the frame's own. The links point backward."""
    later: int = frame.arrangement
    while arrangements[later].reached_from != arrangement:
        later = arrangements[later].reached_from
    return later


@kernel
def write_line(
    rules: RuleTables, board: Board, memory: Memory, frames: int, deck: int, line: Ints
) -> bool:
    """Play the line on the stack from the board's position. Returns whether that won."""
    line[0] = depth = arrangement = 0
    while True:
        frame = memory.stack[depth]
        card = _misplaced(
            rules, board, memory.arrangements[arrangement].up if depth < frames else deck
        )
        if card != NOWHERE:
            goes_up = not has(board.up[0], card)
        elif depth == frames:
            return True
        elif arrangement != frame.arrangement:
            arrangement = _next_arrangement(memory.arrangements, frame, arrangement)
            continue
        else:
            card, goes_up = CARD_OF[card_of(frame.move)], frame.target == UP
            depth, arrangement = depth + 1, frame.arrangements_end
        is_done = False
        while not is_done:
            move, is_done = _toward(rules, board, card, goes_up)
            if not move or line[0] == len(line) - 1:
                return False
            play(rules, board, move)
            append(line, move)
