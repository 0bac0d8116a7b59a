"""The search of the real game, which alone may say that a deal is won.

Between two cards leaving home, placed cards go up and foundation cards come back. A node of this
search is a state with all the *arrangements* (sets of cards that are up) that those moves reach
from its first, listed only as far as they are needed. Its children are a card leaving from one of
them. So there are no cycles, and a dead arrangement can be remembered across restarts.
"""

from typing import NamedTuple

import numpy as np

from klondike_odds.engine.arrays import Ints
from klondike_odds.engine.bits import lowest
from klondike_odds.engine.cards import DISTINCT_CARDS, RANKS, SUITS
from klondike_odds.engine.jit import inline, kernel
from klondike_odds.engine.records import Array, Record
from klondike_odds.solver.fast.arrangements import (
    has_open_stock,
    needless_cards,
    openings,
    settled,
    wanted_from_stock,
)
from klondike_odds.solver.fast.housing import relaxed_state, try_leaving
from klondike_odds.solver.fast.masks import HEIGHTS_BITS, foundation_heights, foundation_tops
from klondike_odds.solver.fast.moves import list_moves, take_best_move
from klondike_odds.solver.fast.ordering import score_moves
from klondike_odds.solver.fast.relaxed import known, new_relaxed_stack, search_relaxed
from klondike_odds.solver.fast.state import (
    ALIVE,
    DEAD,
    UNDECIDED,
    UNSCORED,
    Frame,
    State,
    Task,
    after_leaving,
    card_of,
    load,
    new_move,
    store,
)
from klondike_odds.solver.fast.stock import forced_stock_cards
from klondike_odds.solver.fast.transpositions import recall, remember
from klondike_odds.solver.table import new_table


class Arrangement(Record):
    up: int
    reached_from: int


_DEPTH = DISTINCT_CARDS + 1
_EVERY_ARRANGEMENT = (RANKS + 1) ** SUITS
_NO_MOVE = -1
UP, ACROSS = range(2)
_UNTRIED = -1
_KNOWN_ALIVE = 1 << 30


class Memory(NamedTuple):
    """The arrays that one thread's searches work in."""

    table: Ints
    relaxed_stack: Array[Frame]
    stack: Array[Frame]
    arrangements: Array[Arrangement]
    listed: Ints
    """For each set of foundation heights, a bit for each depth that has listed it."""


def new_memory(table_mb: float, max_nodes: int) -> Memory:
    return Memory(
        new_table(table_mb * 1e6, 2 * max_nodes),
        new_relaxed_stack(),
        Frame.array(_DEPTH),
        Arrangement.array(_DEPTH * _EVERY_ARRANGEMENT),
        np.zeros(1 << HEIGHTS_BITS, np.int64),
    )


@kernel
def _add_arrangement(task: Task, memory: Memory, depth: int, up: int, reached_from: int) -> None:
    frame, heights = memory.stack[depth], foundation_heights(up)
    if memory.listed[heights] >> depth & 1:
        return
    if recall(memory.table, load(frame), heights) != DEAD:
        memory.listed[heights] |= 1 << depth
        arrangement = memory.arrangements[frame.arrangements_end]
        arrangement.up, arrangement.reached_from = up, reached_from
        frame.arrangements_end += 1
        task.nodes += 1


@inline
def _has_arrangement(task: Task, memory: Memory, depth: int) -> bool:
    """List arrangements until the frame's current one exists, or there are no more."""
    frame = memory.stack[depth]
    while frame.unexpanded < frame.arrangements_end <= frame.arrangement and not frame.is_forced:
        up = memory.arrangements[frame.unexpanded].up
        may_go_up, taken = openings(task, load(frame), up)
        cards = may_go_up & frame.left | taken & foundation_tops(up) * task.worry_back
        while cards:
            card = cards & -cards
            cards ^= card
            _add_arrangement(
                task, memory, depth, settled(task, frame.left, up ^ card), frame.unexpanded
            )
        frame.unexpanded += 1
    return frame.arrangement < frame.arrangements_end


@kernel
def _open(task: Task, memory: Memory, depth: int, state: State, up: int) -> bool:
    """Start a node, unless it is known to be dead."""
    frame = memory.stack[depth]
    store(frame, state)
    first = memory.stack[depth - 1].arrangements_end if depth else 0
    frame.first_arrangement = frame.arrangements_end = frame.unexpanded = first
    up = settled(task, state.left, up)
    _add_arrangement(task, memory, depth, up, first)
    if frame.arrangements_end == first:
        return False
    frame.move = _NO_MOVE
    list_moves(task, frame, 0, False)
    showing = state.heads | forced_stock_cards(task, state)
    if has_open_stock(task) and task.lazy_stock:
        showing |= task.stock_cards & ~state.left
    forced = needless_cards(task, up) & showing
    frame.is_forced = forced != 0
    if forced:
        frame.moves[0], frame.move_count = new_move(lowest(forced), 0), 1
    elif frame.move_count > 1:
        score_moves(task, frame, 0)
    return True


@inline
def _prefer_known_wins(task: Task, table: Ints, frame: Frame) -> None:
    """Move the children that are known to be alive in the relaxations to the front."""
    rung = task.rungs - 1
    for index in range(frame.move_count):
        child = relaxed_state(task, after_leaving(task, load(frame), frame.moves[index]), rung)
        if known(task, table, child, rung) == ALIVE:
            frame.moves[index] += _KNOWN_ALIVE


@inline
def _targets(task: Task, frame: Frame, up: int) -> tuple[bool, bool]:
    """Whether the frame's card may go up, and whether it may be placed, in this arrangement."""
    state, card = load(frame), 1 << card_of(frame.move)
    if frame.is_forced:
        return True, False
    may_go_up, taken = openings(task, state, up)
    is_lazy = task.lazy_stock and has_open_stock(task) and task.space_takes != task.deck
    # No card waits for the last cards of the stock: they go up only by being safe.
    if is_lazy and task.safe_cards and card & task.stock_cards:
        wanted_up, wanted_placed = wanted_from_stock(task, state, up)
        may_go_up, taken = may_go_up & wanted_up, taken & wanted_placed
    return may_go_up & card != 0, taken & card != 0


@inline
def _next_child(task: Task, memory: Memory, depth: int) -> bool:
    """Step the frame to its next legal move, arrangement and target."""
    frame = memory.stack[depth]
    while True:
        if frame.move == _NO_MOVE:
            if not frame.move_count:
                return False
            move = take_best_move(frame) & UNSCORED
            if task.order_game and not try_leaving(task, frame, move, task.rungs)[0]:
                continue
            frame.move, frame.arrangement, frame.target = move, frame.first_arrangement, _UNTRIED
        if not _has_arrangement(task, memory, depth):
            frame.move = _NO_MOVE
            continue
        goes_up, goes_across = _targets(task, frame, memory.arrangements[frame.arrangement].up)
        if goes_up and frame.target < UP:
            frame.target = UP
            return True
        if goes_across and frame.target < ACROSS:
            frame.target = ACROSS
            return True
        frame.arrangement, frame.target = frame.arrangement + 1, _UNTRIED


@kernel
def _close(task: Task, memory: Memory, depth: int, is_dead: bool) -> None:
    frame = memory.stack[depth]
    for index in range(frame.first_arrangement, frame.arrangements_end):
        heights = foundation_heights(memory.arrangements[index].up)
        memory.listed[heights] &= ~(1 << depth)
        if is_dead:
            remember(task, memory.table, load(frame), heights, DEAD)


@kernel
def search_real(
    task: Task, memory: Memory, stop: Ints, start: State, up: int, guided: bool, asks: bool
) -> tuple[int, int]:
    """The verdict, and if it is ``ALIVE``, how many frames of the stack hold the winning line.

    With ``guided``, the search follows what the relaxations have found to be alive.
    """
    verdict, depth, rung = UNDECIDED, -1, task.rungs - 1
    state, has_child = start, True
    while verdict == UNDECIDED and task.nodes < task.node_limit and not stop[0]:
        if has_child and state.left == task.deck:
            verdict = ALIVE
            break
        if has_child and _open(task, memory, depth + 1, state, up):
            depth += 1
            if guided and memory.stack[depth].move_count > 1:
                _prefer_known_wins(task, memory.table, memory.stack[depth])
        if depth < 0:
            verdict = DEAD
            break
        frame = memory.stack[depth]
        has_child = _next_child(task, memory, depth)
        if not has_child:
            _close(task, memory, depth, True)
            depth -= 1
            continue
        state = after_leaving(task, load(frame), frame.move)
        up = memory.arrangements[frame.arrangement].up | (frame.target == UP) << card_of(frame.move)
        if asks:
            relaxed = relaxed_state(task, state, rung)
            answer = search_relaxed(task, memory.table, memory.relaxed_stack, stop, relaxed, rung)
            if answer == UNDECIDED:
                break
            if answer == DEAD:
                frame.move, has_child = _NO_MOVE, False
    for level in range(depth + 1):
        _close(task, memory, level, False)
    return verdict, depth + 1
