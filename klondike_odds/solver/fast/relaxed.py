"""The search of the relaxations, in which a state is just which cards have left home.

They form a ladder. Its last rung is the order game, with the exact stock, and each rung below
models fewer stock cards. Whatever is dead on one rung is dead on all above it, so before a state's
moves are exhausted the rung below is asked about it. No game has a cycle: both dead and alive
can be remembered, and a search that is cut short loses only its stack.
"""

from klondike_odds.engine.arrays import Ints
from klondike_odds.engine.bits import highest
from klondike_odds.engine.cards import DISTINCT_CARDS
from klondike_odds.engine.jit import inline, kernel
from klondike_odds.engine.records import Array
from klondike_odds.solver.fast.housing import BORROWED, stepped_down, try_leaving
from klondike_odds.solver.fast.moves import list_moves, take_best_move
from klondike_odds.solver.fast.ordering import score_moves
from klondike_odds.solver.fast.state import (
    ALIVE,
    DEAD,
    MOST_RUNGS,
    UNDECIDED,
    Frame,
    State,
    Task,
    load,
    store,
)
from klondike_odds.solver.fast.stock import last_turned
from klondike_odds.solver.fast.transpositions import (
    RUNG_TAG,
    key_of,
    look_up,
    mark_of,
    recall,
    remember,
)
from klondike_odds.solver.table import prefetch


def new_relaxed_stack() -> Array[Frame]:
    # Each frame lets a card leave or steps down a rung.
    return Frame.array(DISTINCT_CARDS + MOST_RUNGS + 1)


@inline
def _rung_below(task: Task, state: State, rung: int) -> int:
    """The lower rung to ask, which differs from this one. The borrowed game is not worth it."""
    last = highest(state.stock)
    if task.follows_waste:
        last = min(last, last_turned(state) + 1) if rung == task.rungs - 1 else -1
    rung = max(rung - 1, BORROWED)
    while rung > BORROWED and task.exact[rung] > last:
        rung -= 1
    return rung


@inline
def known(task: Task, table: Ints, state: State, rung: int) -> int:
    """What is known of a state on its own rung, without searching."""
    if state.left | task.pool[rung] == task.deck:
        return ALIVE
    return recall(table, state, RUNG_TAG + rung)


@inline
def _look_below(task: Task, table: Ints, state: State, rung: int) -> tuple[bool, int]:
    """Whether a lower rung knows the state to be dead, and which rung is still worth asking."""
    to_ask = lower = _rung_below(task, state, rung)
    while lower != BORROWED:
        state, rung = stepped_down(task, state, rung, lower), lower
        verdict = recall(table, state, RUNG_TAG + rung)
        if verdict != UNDECIDED:
            return verdict == DEAD, BORROWED if rung == to_ask else to_ask
        lower = _rung_below(task, state, rung)
    return False, to_ask


@inline
def _sift(task: Task, table: Ints, frame: Frame) -> int:
    """Drop the moves that are not allowed, or known to lose. Says ``ALIVE`` if one is known to win.

    All the children's slots are sent for before any is read, so their waits for memory overlap.
    """
    tag, allowed, kept = RUNG_TAG + frame.rung, 0, 0
    for index in range(frame.move_count):
        move = frame.moves[index]
        may_leave, child = try_leaving(task, frame, move, frame.rung)
        if may_leave:
            key = key_of(child)
            prefetch(table, key, tag)
            task.child_keys[allowed], task.child_marks[allowed] = key, mark_of(child)
            frame.moves[allowed] = move
            allowed += 1
    for index in range(allowed):
        verdict = look_up(table, task.child_keys[index], task.child_marks[index], tag)
        if verdict == ALIVE:
            return ALIVE
        frame.moves[kept] = frame.moves[index]
        kept += verdict != DEAD
    frame.move_count = kept
    return UNDECIDED


@inline
def _advance(task: Task, frame: Frame) -> tuple[bool, State, int]:
    """Whether a frame has anything more to look into, and if so which state on which rung."""
    if not frame.move_count:
        return False, load(frame), frame.rung
    # An easy deal is won by first choices, so at first the rung below waits for one to fail.
    rung = frame.rung_to_ask
    if rung != BORROWED and (task.asks_first or task.nodes > frame.nodes_before + 1):
        frame.rung_to_ask, frame.is_asking = BORROWED, True
        return True, stepped_down(task, load(frame), frame.rung, rung), rung
    if not frame.is_scored and frame.move_count > 1:
        frame.is_scored = True
        score_moves(task, frame, task.pool[frame.rung])
    return True, try_leaving(task, frame, take_best_move(frame), frame.rung)[1], frame.rung


@kernel
def search_relaxed(
    task: Task, table: Ints, stack: Array[Frame], stop: Ints, state: State, rung: int
) -> int:
    """Decide a state on a rung as ``DEAD`` or ``ALIVE``, or run into the node limit."""
    depth = -1
    while True:
        verdict = known(task, table, state, rung)
        to_ask = BORROWED
        if verdict == UNDECIDED:
            is_dead, to_ask = _look_below(task, table, state, rung)
            verdict = DEAD if is_dead else UNDECIDED
        if verdict == UNDECIDED:
            if task.nodes >= task.node_limit or stop[0]:
                return UNDECIDED
            depth += 1
            frame = stack[depth]
            store(frame, state)
            frame.rung, frame.rung_to_ask = rung, to_ask
            frame.is_asking, frame.is_scored, frame.nodes_before = False, False, task.nodes
            task.nodes += 1
            list_moves(task, frame, task.pool[rung], True)
            verdict = _sift(task, table, frame)
        while True:
            if depth < 0:
                return verdict
            frame = stack[depth]
            # The rung below settles a state by being dead, and a child by being alive.
            if verdict != (DEAD if frame.is_asking else ALIVE):
                frame.is_asking = False
                has_more, state, rung = _advance(task, frame)
                if has_more:
                    break
                verdict = DEAD
            remember(task, table, load(frame), RUNG_TAG + frame.rung, verdict)
            depth -= 1
