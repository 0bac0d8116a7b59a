"""The steps that the search tries. Every pruning of moves is here.

A *step* is a move with the turns of the stock that lead to it, and the forced moves that follow.
Its code is a move's, with a piece for the card and a foundation of its own for a card worried back.
"""

from klondike_odds.engine.arrays import Ints
from klondike_odds.engine.board import (
    MOST_CARDS,
    TO_WASTE,
    UNLIMITED,
    WHOLE_GROUPS,
    Board,
)
from klondike_odds.engine.board_moves import MOST_MOVES, reachable_cards, turn_stock
from klondike_odds.engine.card_sets import CLUBS, safe_cards, whole_deck
from klondike_odds.engine.cards import SUIT_FIELD, SUITS
from klondike_odds.engine.jit import inline, kernel
from klondike_odds.engine.moves import (
    DRAW,
    FIRST_RESERVE,
    FOUNDATION,
    MOVE_BITS,
    WASTE,
    pack,
    unpack,
)
from klondike_odds.solver.general.node import (
    FLOOR,
    Node,
    build,
    card_of,
    columns_to_be_covered,
    deal,
    is_built,
    is_carried,
    lift,
    link,
    pile_at,
    push,
    runs_can_shift,
    spread_talon,
    toggle,
    toggle_turning,
    top,
    under,
)

MOST_STEPS = 3 * MOST_MOVES
"""Room for the steps of any position: a reversed draw may offer each stock card twice."""
LONGEST_STEP = MOST_CARDS + 3
"""Room for the moves of any step, apart from its turns, and for their count."""
NO_STEP = 0
"""The step that makes only the forced moves."""
TURNS_SHIFT = MOVE_BITS
"""A step has the number of its turns from this bit on."""
_NO_COLUMN = -1


@inline
def _column_takes(board: Board, node: Node, column: int) -> int:
    host = top(node, column)
    cards: int = board.takes[card_of(host)] if host < FLOOR else board.space_takes
    return cards


@inline
def _host_column(board: Board, node: Node, piece: int) -> int:
    """The first column whose exposed card takes this piece."""
    for column in range(board.columns):
        if top(node, column) < FLOOR and _column_takes(board, node, column) >> card_of(piece) & 1:
            return column
    return _NO_COLUMN


@kernel
def _add_builds(board: Board, node: Node, step: int, steps: Ints, count: int) -> int:
    """Add the step once for each column that takes its card and differs from those before."""
    piece, source, _ = unpack(step)
    ordered, shifts = columns_to_be_covered(board, node), runs_can_shift(board, node)
    from_column = source < FIRST_RESERVE
    onto_host = not (shifts and from_column and is_built(board, node, source, piece))
    # Moving a whole column to a space changes nothing, unless their order matters.
    onto_space = ordered > 0 or not from_column or under(node, piece) < FLOOR
    for column in range(board.columns):
        if _column_takes(board, node, column) >> card_of(piece) & 1:
            if top(node, column) < FLOOR:
                if not onto_host:
                    continue
                onto_host = not shifts
            else:
                if not onto_space:
                    continue
                onto_space = column < ordered
            steps[count] = step | pack(0, 0, column)
            count += 1
    return count


@kernel
def useful_steps(board: Board, node: Node, steps: Ints, reachable: Ints) -> int:
    """Write the steps worth trying, and return how many there are.

    The node's talon must be spread on the board. ``reachable`` is scratch.
    """
    taken = on_hosts = count = 0
    for column in range(board.columns):
        taken |= _column_takes(board, node, column)
        on_hosts |= _column_takes(board, node, column) if top(node, column) < FLOOR else 0
    wanted, next_up = taken & ~node.safe, node.next_up

    for index in range(reachable_cards(board, reachable[0], reachable[1])):
        piece, turns = reachable[0, index], reachable[1, index]
        step = pack(piece, WASTE, 0) | turns << TURNS_SHIFT
        if next_up >> card_of(piece) & 1:
            steps[count] = step | pack(0, 0, FOUNDATION)
            count += 1
            if board.draw == 1 and node.safe >> card_of(piece) & 1:
                if turns and board.passes != UNLIMITED:
                    break
                steps[0] = steps[count - 1]
                return 1
        if wanted >> card_of(piece) & 1:
            count = _add_builds(board, node, step, steps, count)

    may_be_uncovered = on_hosts if runs_can_shift(board, node) else 0
    is_standstill = True
    for index in range(board.columns + board.reserves):
        pile = pile_at(board, index)
        piece, is_free = top(node, pile), True
        while piece < FLOOR:
            card = card_of(piece)
            is_head = pile >= FIRST_RESERVE or not is_carried(board, node, pile, piece)
            if next_up >> card & is_free:
                steps[count] = pack(piece, pile, FOUNDATION)
                count, is_standstill = count + 1, False
            if wanted >> card & (is_head or board.groups != WHOLE_GROUPS):
                count = _add_builds(board, node, pack(piece, pile, 0), steps, count)
            piece, is_free = under(node, piece), may_be_uncovered >> card & 1 == 1
            if is_head:
                if board.waits_for_standstill and FLOOR > piece == node.last_hidden[pile]:
                    is_standstill &= not taken >> card & 1
                break

    for pile in range(FOUNDATION, FOUNDATION + SUITS * board.decks * board.worry_back):
        piece = top(node, pile)
        if piece < FLOOR and wanted >> card_of(piece) & 1:
            count = _add_builds(board, node, pack(piece, pile, 0), steps, count)

    may_deal = is_standstill or not board.waits_for_standstill
    if board.stock_goes != TO_WASTE and node.talon_size and may_deal:
        steps[count] = DRAW
        count += 1
    return count


@inline
def _next_on(node: Node, foundation: int) -> int:
    """The card that a foundation takes, which is past the deck if it is full."""
    piece = top(node, foundation)
    return card_of(piece) + SUITS if piece < FLOOR else foundation - FOUNDATION & SUIT_FIELD


@inline
def _note_safe_cards(board: Board, node: Node) -> None:
    is_dealing = columns_to_be_covered(board, node) > 0
    in_the_way_helps = is_dealing and (board.waits_for_standstill or board.groups == WHOLE_GROUPS)
    node.safe = 0 if in_the_way_helps else safe_cards(board, node.next_up)


@kernel
def _change_foundation(board: Board, node: Node, piece: int, source: int) -> None:
    """Take a piece off the foundation ``source``, or put it on one if it comes from elsewhere."""
    suit, is_to_go_up = piece & SUIT_FIELD, source < FOUNDATION
    node.foundation_cards += 1 if is_to_go_up else -1
    if not is_to_go_up:
        link(node, FLOOR + source, under(node, piece))
    next_up = node.next_up & ~(CLUBS << suit)
    for deck in range(board.decks):
        foundation = FOUNDATION + SUITS * deck + suit
        if is_to_go_up and _next_on(node, foundation) == card_of(piece):
            push(node, foundation, piece)
            is_to_go_up = False
        next_up |= 1 << _next_on(node, foundation)
    node.next_up = next_up & whole_deck(board)
    _note_safe_cards(board, node)


@kernel
def _turn_reversed(board: Board, node: Node, turns: int) -> None:
    """Link the talon in the order that reversed draws leave it in."""
    spread_talon(board, node)
    turn_stock(board, turns)
    below = FLOOR + WASTE
    for place in range(node.talon_size):
        piece = board.talon[place]
        if under(node, piece) != below:
            toggle(node, piece, under(node, piece))
            toggle(node, piece, below)
            link(node, piece, below)
        below = piece
    link(node, FLOOR + WASTE, below)


@kernel
def _take_from_waste(board: Board, node: Node, piece: int, turns: int) -> None:
    toggle_turning(board, node)
    if board.reverse_draw and turns:
        _turn_reversed(board, node, turns)
    waste, size = node.waste_size + 0, node.talon_size + 0
    for _ in range(turns):
        node.redeals += waste == size and board.passes != UNLIMITED
        waste = min(waste + board.draw, size) if waste < size else 0
    node.waste_size, node.talon_size = waste - 1, size - 1
    toggle_turning(board, node)
    after = FLOOR + WASTE
    for _ in range(size - waste):
        after = under(node, after)
    link(node, after, under(node, piece))
    toggle(node, piece, under(node, piece))
    if after < FLOOR:
        toggle(node, after, piece)
        toggle(node, after, under(node, piece))


@inline
def _move(board: Board, node: Node, step: int) -> None:
    piece, source, target = unpack(step)
    last = top(node, source) if source < FIRST_RESERVE else piece
    if source < WASTE:
        lift(board, node, source, piece)
    elif source == WASTE:
        _take_from_waste(board, node, piece, step >> TURNS_SHIFT)
    if source >= FOUNDATION or target == FOUNDATION:
        _change_foundation(board, node, piece, source)
    if target != FOUNDATION:
        build(board, node, target, piece, last)


@inline
def _forced_move(board: Board, node: Node) -> int:
    """The move of a safe card from a column or reserve to its foundation, or ``NO_STEP``."""
    forced = node.safe & node.next_up
    for index in range(board.columns + board.reserves):
        pile = pile_at(board, index)
        if forced >> card_of(top(node, pile)) & (top(node, pile) < FLOOR):
            return pack(top(node, pile), pile, FOUNDATION)
    return NO_STEP


@kernel
def take_step(board: Board, node: Node, step: int, moves: Ints) -> None:
    """Play a step. The moves of its pieces are written to ``moves``, after their count."""
    move = following = NO_STEP
    piece, source, target = unpack(step)
    if step in (NO_STEP, DRAW):
        if step == DRAW:
            deal(board, node)
        _note_safe_cards(board, node)
    elif target == FOUNDATION and source < FIRST_RESERVE and top(node, source) != piece:
        cover = top(node, source)
        while under(node, cover) != piece:
            cover = under(node, cover)
        move, following = pack(cover, source, _host_column(board, node, cover)), step
    else:
        move = step
    count = 0
    while True:
        if move == NO_STEP:
            move = _forced_move(board, node)
            if move == NO_STEP:
                moves[0] = count
                return
        _move(board, node, move)
        count += 1
        moves[count], move, following = move, following, NO_STEP
