"""The search itself: greedy best first, within each stage of the game in turn.

It remembers every position that it meets, so running out of positions is a proof, and nothing is
searched twice. Giving each stage a turn keeps it from sinking into one good-looking dead end.
"""

from typing import Any

import numpy as np

from klondike_odds.engine.arrays import Ints
from klondike_odds.engine.bits import highest
from klondike_odds.engine.board import Board
from klondike_odds.engine.board_moves import MOST_REACHABLE
from klondike_odds.engine.jit import inline, kernel
from klondike_odds.engine.shuffle import mix
from klondike_odds.solver.general.estimate import (
    FAMILIAR_FOUNDATIONS,
    FAMILIAR_STRAYS,
    SCALES,
    STEP,
    estimate,
    weigh_piles,
)
from klondike_odds.solver.general.guide import Guide, ask
from klondike_odds.solver.general.node import NODE, Node, spread_talon
from klondike_odds.solver.general.relaxation import RELAXATION, foundation_bound
from klondike_odds.solver.general.steps import (
    LONGEST_STEP,
    MOST_STEPS,
    NO_STEP,
    take_step,
    useful_steps,
)
from klondike_odds.solver.general.store import (
    NONE,
    Store,
    clear_store,
    dequeue,
    drop_unused,
    enqueue,
    may_expand,
    new_node,
)
from klondike_odds.solver.table import enter, find, has_room, prefetch, word

FINISHED, PAUSED, FULL = range(3)
"""How a search stops: it reaches its goal or proves that it cannot; at its limit; out of room
or of budget."""

_MOST_COUNTED = 2**15 - 1
_WHOLE_WORD = -1
_LEAST_COST = 2048
"""Added to every estimate, since weights may be negative and the queues start at zero."""
_CHILD = np.dtype([(name, np.int64) for name in ("low", "high", "cost", "parent", "step")])
"""A key, whose low half is never zero as the table needs; a plain cost; and where it comes from."""
_BATCH = 16
"""The long search lists this many children before it looks any up, so that it waits for memory
once for all of them."""
_PER_CARD_LEFT, _PER_TALON_CARD = 8, 32
Workspace = Any
"""A record of the type ``WORKSPACE``."""
WORKSPACE = np.dtype(
    [
        # The task.
        ("start", NODE),
        ("beat", np.int64),  # the foundation cards to do better than; rises as more are found
        ("goal", np.int64),  # those that end the search
        ("nodes", np.int64),  # the positions met, in all attempts together
        ("max_nodes", np.int64),
        # Scratch.
        ("child", NODE),
        ("moves", np.int64, LONGEST_STEP),
        ("relaxed", RELAXATION),
        ("scales", SCALES),
        ("reachable", np.int64, (2, MOST_REACHABLE)),
        ("steps", np.int64, MOST_STEPS),
        ("children", _CHILD, MOST_STEPS + _BATCH),
    ],
    align=True,
)


@inline
def _doublings(met: Ints, signature: int) -> int:
    """Count one more position with this signature, and return the count's logarithm."""
    counter = np.uint64(mix(signature) & len(met) - 1)
    times = met[counter] = min(met[counter] + 1, _MOST_COUNTED)
    return highest(times)


@inline
def _priority(board: Board, store: Store, work: Workspace, node: Node) -> tuple[int, int]:
    """The stage and the cost with which a position waits."""
    weights = store.progress.weights
    cost, stage, signature = estimate(board, node, weights, work.scales)
    cost += (
        _LEAST_COST
        + weights[STEP] * (node.depth + 1)
        + weights[FAMILIAR_STRAYS] * _doublings(store.met, signature)
        + weights[FAMILIAR_FOUNDATIONS] * _doublings(store.met, mix(signature) ^ node.next_up)
    )
    return stage, cost


@inline
def _plain_cost(board: Board, node: Node) -> int:
    """An order that is nearly depth first, so few positions wait. The depth keeps lines short."""
    left = board.deck_size - node.foundation_cards
    cost: int = _PER_CARD_LEFT * left + _PER_TALON_CARD * node.talon_size + node.depth
    return cost


@inline
def _make_node(board: Board, store: Store, work: Workspace, parent: int, step: int) -> int:
    index = new_node(store)
    store.nodes[index] = store.nodes[parent]
    node = store.nodes[index]
    take_step(board, node, step, work.moves)
    node.step, node.parent, node.depth, node.users = step, parent, node.depth + 1, 0
    work.beat = max(work.beat, node.foundation_cards)
    return index


@kernel
def begin(store: Store, work: Workspace) -> None:
    """Set a store up for a search from the start."""
    clear_store(store)
    index = new_node(store)
    store.nodes[index] = work.start
    node = store.nodes[index]
    node.parent, node.depth, node.users = NONE, 0, 1
    enqueue(store, index, NO_STEP, 0, 0)
    work.nodes += 1


@inline
def _is_hopeless(
    board: Board, work: Workspace, guide: Guide | None, node: Node, stop: Ints
) -> bool:
    is_lost, nodes = ask(guide, board, node, work.nodes, stop)
    work.nodes = min(work.nodes + nodes, work.max_nodes)
    hopeless: bool = is_lost or foundation_bound(board, node, work.relaxed) <= work.beat
    return hopeless


@inline
def _expand(
    board: Board,
    store: Store,
    work: Workspace,
    guide: Guide | None,
    index: int,
    listed: int,
    stop: Ints,
) -> int:
    """Add a node's children to ``work.children``, and return the list's new length.

    If one reaches the goal, it becomes the store's last node.
    """
    node, child, steps = store.nodes[index], work.child, 0
    spread_talon(board, node)
    if not _is_hopeless(board, work, guide, node, stop):
        steps = useful_steps(board, node, work.steps, work.reachable)
    for step in work.steps[:steps]:
        work.child = node
        take_step(board, child, step, work.moves)
        if child.foundation_cards >= work.goal:
            _make_node(board, store, work, index, step)
            break
        met = work.children[listed]
        met.low, met.high, met.cost = child.low or 1, child.high, _plain_cost(board, child)
        met.parent, met.step = index, step
        prefetch(store.table, met.low, met.high)
        listed += 1
    node.users = steps
    drop_unused(store, index)
    return listed


@inline
def _enqueue_new_children(board: Board, store: Store, work: Workspace, listed: int) -> bool:
    """Returns whether the table and the budget had room for them."""
    table, progress, weighed = store.table, store.progress, NONE
    for at in range(listed):
        if not has_room(table):
            return False
        met = work.children[at]
        parent, slot = store.nodes[met.parent], find(table, met.low, met.high, _WHOLE_WORD)
        if word(table, slot):
            parent.users -= 1
            drop_unused(store, met.parent)
            continue
        if work.nodes == work.max_nodes:
            return False
        enter(table, slot, met.low, met.high)
        work.nodes += 1
        stage, cost = 0, met.cost
        if progress.is_estimating:
            if weighed != met.parent:
                weigh_piles(board, parent, progress.weights, work.scales)
            work.child, weighed = parent, met.parent
            take_step(board, work.child, met.step, work.moves)
            stage, cost = _priority(board, store, work, work.child)
        enqueue(store, met.parent, met.step, stage, cost)
    return True


@kernel
def advance(
    board: Board, store: Store, work: Workspace, guide: Guide | None, limit: int, stop: Ints
) -> int:
    """Search on until ``work.nodes`` is past ``limit``.

    If it is ``FINISHED``, either the store's last node has reached the goal, or no position does
    better than ``work.beat``.
    """
    batch = 1 if store.progress.is_estimating else _BATCH
    while work.nodes <= limit and not stop[0]:
        listed = 0
        while listed < batch:
            if not may_expand(store, len(work.children)):
                return FULL
            parent, step = dequeue(store)
            if parent == NONE:
                break
            index = _make_node(board, store, work, parent, step)
            if work.beat < work.goal:
                listed = _expand(board, store, work, guide, index, listed, stop)
            if work.beat >= work.goal:
                return FINISHED
        if not listed:
            return FINISHED
        if not _enqueue_new_children(board, store, work, listed):
            return FULL
    return PAUSED
