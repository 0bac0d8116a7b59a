"""Finding and playing moves on a compiled board. Moves are the codes of ``engine.moves``."""

from klondike_odds.engine.arrays import Ints
from klondike_odds.engine.bits import lowest
from klondike_odds.engine.board import (
    MOST_CARDS,
    PUT_UP,
    SAME_SUIT_GROUPS,
    TAKE_DOWN,
    TO_COLUMNS,
    TO_WASTE,
    WHOLE_GROUPS,
    Board,
    change_foundation,
    constant,
    push,
)
from klondike_odds.engine.cards import SUIT_FIELD
from klondike_odds.engine.jit import inline, kernel
from klondike_odds.engine.moves import (
    DRAW,
    FIRST_RESERVE,
    FOUNDATION,
    NO_CARD,
    REDEAL,
    WASTE,
    pack,
    unpack,
)
from klondike_odds.game.rules import MAX_COLUMNS

MOST_MOVES = MOST_CARDS * (MAX_COLUMNS + 1) + 1
"""Room for the legal moves of any position."""
MOST_REACHABLE = 2 * MOST_CARDS
"""Room for the answer of ``reachable_cards``."""
_ONCE = constant(1)


@inline
def top(board: Board, pile: int) -> int:
    """The exposed card of a column or reserve that is not empty."""
    card: int = board.cards[pile, board.height[pile] - 1]
    return card


@inline
def column_takes(board: Board, column: int) -> int:
    """The card set that may be put on a column."""
    cards: int = board.takes[top(board, column)] if board.height[column] else board.space_takes
    return cards


@inline
def tableau_takes(board: Board) -> int:
    """The card set that may be put on some column."""
    cards = 0
    for column in range(board.columns):
        cards |= column_takes(board, column)
    return cards


@inline
def movable_places(board: Board, column: int) -> tuple[int, int]:
    """The range of places in a column whose cards may go to another, with all that is on them."""
    height = board.height[column]
    start = max(height - 1, 0)
    while start > board.hidden[column]:
        card, host = board.cards[column, start], board.cards[column, start - 1]
        if not board.takes[host] >> card & 1:
            break
        if board.groups == SAME_SUIT_GROUPS and (card ^ host) & SUIT_FIELD:
            break
        start -= 1
    return start, min(start + 1, height) if board.groups == WHOLE_GROUPS else height


@inline
def place_of(board: Board, pile: int, card: int) -> int:
    """Where the uppermost copy of a card lies in a pile that holds it."""
    place: int = board.height[pile] - 1
    while board.cards[pile, place] != card:
        place -= 1
    return place


@kernel
def at_standstill(board: Board) -> bool:
    """Whether no column's card can go up, or be moved to turn a card."""
    taken = tableau_takes(board)
    for column in range(board.columns):
        if board.height[column]:
            if board.next_up >> top(board, column) & 1:
                return False
            start, _ = movable_places(board, column)
            if 0 < start == board.hidden[column] and taken >> board.cards[column, start] & 1:
                return False
    return True


@inline
def turning_move(board: Board) -> int:
    """``DRAW`` or ``REDEAL``, whichever is legal, or 0."""
    if board.waste_size < board.talon_size:
        return DRAW if not board.waits_for_standstill or at_standstill(board) else 0
    return REDEAL if board.waste_size and board.redeals + 1 < board.passes else 0


@kernel
def _add_moves(
    board: Board, card: int, source: int, up: bool, across: bool, moves: Ints, count: int
) -> int:
    if up and board.next_up >> card & 1:
        moves[count] = pack(card, source, FOUNDATION)
        count += 1
    if across:
        for column in range(board.columns):
            if column_takes(board, column) >> card & 1:
                moves[count] = pack(card, source, column)
                count += 1
    return count


@kernel
def legal_moves(board: Board, moves: Ints) -> int:
    """Write the moves of ``Position.legal_moves``, and return how many there are."""
    taken = tableau_takes(board)
    count = 0
    for pile in range(FOUNDATION + 1):
        exposed = across = 0
        if pile < board.columns:
            if board.height[pile]:
                exposed = 1 << top(board, pile)
                start, end = movable_places(board, pile)
                for place in range(start, end):
                    across |= 1 << board.cards[pile, place]
        elif pile == FOUNDATION:
            across = board.foundation_tops if board.worry_back else 0
        elif pile == WASTE:
            exposed = across = 1 << board.talon[board.waste_size - 1] if board.waste_size else 0
        elif board.height[pile]:
            exposed = across = 1 << top(board, pile)
        cards = exposed & board.next_up | across & taken
        while cards:
            card = lowest(cards)
            cards &= cards - 1
            up, sideways = exposed >> card & 1 == 1, across >> card & 1 == 1
            count = _add_moves(board, card, pile, up, sideways, moves, count)
    moves[count] = turning_move(board)
    return count + 1 if moves[count] else count


@inline
def draw_to_waste(board: Board) -> None:
    first = board.waste_size
    board.waste_size = min(first + board.draw, board.talon_size)
    last = board.waste_size - 1
    while board.reverse_draw and first < last:
        board.talon[first], board.talon[last] = board.talon[last], board.talon[first]
        first, last = first + 1, last - 1


@kernel
def turn_stock(board: Board, turns: int) -> None:
    """Make this many legal draws and redeals."""
    for _ in range(turns):
        if board.stock_goes != TO_WASTE:
            _deal_onto_piles(board)
        elif board.waste_size == board.talon_size:
            board.waste_size = 0
            board.redeals += 1
        else:
            draw_to_waste(board)


@kernel
def _deal_onto_piles(board: Board) -> None:
    onto_columns = board.stock_goes == TO_COLUMNS
    dealt = min(board.columns if onto_columns else board.reserves, board.talon_size)
    for index in range(dealt):
        push(board, index if onto_columns else FIRST_RESERVE + index, board.talon[index])
    board.talon_size -= dealt
    for place in range(board.talon_size):
        board.talon[place] = board.talon[place + dealt]


@kernel
def play(board: Board, move: int) -> bool:
    """Play a legal move. Returns whether it turned a face-down card."""
    card, source, target = unpack(move)
    if card == NO_CARD:
        turn_stock(board, _ONCE)
        return False
    if target == FOUNDATION:
        change_foundation(board, card, PUT_UP)
    else:
        push(board, target, card)
    if source == FOUNDATION:
        change_foundation(board, card, TAKE_DOWN)
    elif source == WASTE:
        board.waste_size -= 1
        board.talon_size -= 1
        for place in range(board.waste_size, board.talon_size):
            board.talon[place] = board.talon[place + 1]
    else:
        start = place_of(board, source, card)
        for place in range(start + 1, board.height[source]):
            push(board, target, board.cards[source, place])
        board.height[source] = start
        if source < FIRST_RESERVE and 0 < start == board.hidden[source]:
            board.hidden[source] -= 1
            return True
    return False


@kernel
def reachable_cards(board: Board, cards: Ints, turns: Ints) -> int:
    """List the cards that turning alone can bring to the top of the waste, nearest first.

    ``turn_stock(board, turns[i])`` shows ``cards[i]``, and the count is returned. Each order and
    split of the talon comes once, so a reversed draw may list a card more than once.
    """
    if board.stock_goes != TO_WASTE:
        return 0
    start, size, draw = board.waste_size, board.talon_size, board.draw
    count = turned = 0
    if start:
        cards[0], turns[0] = board.talon[start - 1], 0
        count = 1
    for first in range(start, size, draw):
        turned += 1
        place = first if board.reverse_draw else min(first + draw, size) - 1
        cards[count], turns[count] = board.talon[place], turned
        count += 1
    # Later passes repeat with this period.
    period = 2 if board.reverse_draw else 1
    in_step = start % draw == 0
    for redeal in range(1, min(period + 1, board.passes - board.redeals)):
        turned += 1
        for first in range(0, size, draw):
            turned += 1
            end = min(first + draw, size)
            if redeal == period and (end == size or (in_step and end >= start)):
                break
            place = end - 1 if redeal == period else first
            if board.reverse_draw and place >= start:
                # The rest of this pass mirrors each group.
                group = place - (place - start) % draw
                place = group + min(group + draw, size) - 1 - place
            cards[count], turns[count] = board.talon[place], turned
            count += 1
    return count
