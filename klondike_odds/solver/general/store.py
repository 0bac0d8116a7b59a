"""What one search keeps: the keys of all positions met, those that wait, and their ancestors.

A waiting position is only a step from its parent. A node is dropped once nothing that waits
descends from it, so a long proof needs little more than its transposition table.
"""

from typing import Any, NamedTuple

import numpy as np

from klondike_odds.engine.arrays import Ints
from klondike_odds.engine.bits import WORD_BITS, highest
from klondike_odds.engine.jit import inline, kernel
from klondike_odds.solver.general.estimate import FEATURES
from klondike_odds.solver.general.node import NODE
from klondike_odds.solver.general.steps import MOST_STEPS
from klondike_odds.solver.table import clear, new_table

NONE = 0
"""The index of no node, and of no entry."""

_ENTRY = np.dtype([("step", np.int64), ("parent", np.int32), ("next", np.int32)], align=True)
_STAGES, _COSTS = WORD_BITS - 1, 1 << 14
_PROGRESS = np.dtype(
    [
        ("weights", np.int64, len(FEATURES)),
        ("is_estimating", np.int64),
        ("last_node", np.int64),  # the node that was made last
        ("nodes_used", np.int64),  # no node or entry at or past these has been used
        ("entries_used", np.int64),
        ("free_node", np.int64),  # the heads of the lists of those to use again
        ("free_entry", np.int64),
        ("waiting", np.int64),  # a bit for each stage whose queue may hold an entry
        ("serving", np.int64),  # the stage that was served last
        ("cheapest", np.int64, _STAGES),  # no entry of the stage costs less
        ("dearest", np.int64, _STAGES),  # nor more
        ("newest", np.int32, (_STAGES, _COSTS)),  # the head of a list of equal entries
    ],
    align=True,
)
_MOST_INDEX = 2**31 - 1


class Store(NamedTuple):
    table: Ints
    nodes: Any
    entries: Any
    """The positions that wait to be expanded."""
    progress: Any
    met: Any
    """Counts of similar positions, by a hash. Collisions only make the estimate worse."""


def new_store(max_nodes: int, most_bytes: float, table_share: float, counters: int = 1) -> Store:
    """A store for up to ``max_nodes`` positions. Memory that is never used is never touched."""
    met = np.zeros(counters, np.int16)
    room = max(most_bytes - _PROGRESS.itemsize - met.nbytes, 0)
    # There is room for a few waiting positions to each node.
    fitting = int(room * (1 - table_share)) // (NODE.itemsize + 4 * _ENTRY.itemsize)
    nodes = min(max_nodes, fitting, _MOST_INDEX // 8)
    return Store(
        new_table(room * table_share, max_nodes),
        np.empty(nodes + 4, NODE),
        np.empty(min(4 * nodes, max_nodes) + 2 * MOST_STEPS, _ENTRY),
        np.zeros(1, _PROGRESS)[0],
        met,
    )


@kernel
def clear_store(store: Store) -> None:
    clear(store.table)
    progress = store.progress
    for stage in range(_STAGES):
        for cost in range(progress.cheapest[stage], progress.dearest[stage] + 1):
            progress.newest[stage, np.uint64(cost)] = NONE
        progress.cheapest[stage], progress.dearest[stage] = _COSTS, 0
    for counter in range(len(store.met)):
        store.met[counter] = 0
    progress.waiting = progress.serving = 0
    progress.free_node = progress.free_entry = NONE
    progress.nodes_used = progress.entries_used = NONE + 1


@inline
def may_expand(store: Store, children: int) -> bool:
    """Whether there is room for two more nodes, and for this many children to wait."""
    fits: bool = store.progress.nodes_used + 2 <= len(store.nodes)
    return fits and store.progress.entries_used + children <= len(store.entries)


@inline
def new_node(store: Store) -> int:
    progress = store.progress
    index: int = progress.free_node
    if index == NONE:
        index = progress.nodes_used
        progress.nodes_used += 1
    else:
        progress.free_node = store.nodes[index].parent
    progress.last_node = index
    return index


@inline
def drop_unused(store: Store, index: int) -> None:
    """Free a node that has no children waiting, and the ancestors that only it needed."""
    while index != NONE and not store.nodes[index].users:
        parent = store.nodes[index].parent + 0
        store.nodes[index].parent, store.progress.free_node = store.progress.free_node, index
        store.nodes[parent].users -= 1
        index = parent


@inline
def enqueue(store: Store, parent: int, step: int, stage: int, cost: int) -> None:
    progress = store.progress
    index = progress.free_entry
    if index == NONE:
        index = progress.entries_used
        progress.entries_used += 1
    else:
        progress.free_entry = store.entries[index].next
    stage, cost = min(max(stage, 0), _STAGES - 1), min(max(cost, 0), _COSTS - 1)
    entry = store.entries[index]
    entry.step, entry.parent, entry.next = step, parent, progress.newest[stage, cost]
    progress.newest[stage, cost] = index
    progress.cheapest[stage] = min(progress.cheapest[stage], cost)
    progress.dearest[stage] = max(progress.dearest[stage], cost)
    progress.waiting |= 1 << stage


@inline
def dequeue(store: Store) -> tuple[int, int]:
    """The parent and step of the next stage's cheapest position. Stages take turns, opening first.

    The parent is ``NONE`` if nothing waits.
    """
    progress = store.progress
    while progress.waiting:
        stage = highest(progress.waiting & (1 << progress.serving) - 1 or progress.waiting)
        progress.serving = stage
        for cost in range(progress.cheapest[stage], progress.dearest[stage] + 1):
            index = progress.newest[stage, np.uint64(cost)]
            if index != NONE:
                entry = store.entries[index]
                progress.cheapest[stage], progress.newest[stage, cost] = cost, entry.next
                entry.next, progress.free_entry = progress.free_entry, index
                return entry.parent + 0, entry.step
        progress.cheapest[stage], progress.dearest[stage] = _COSTS, 0
        progress.waiting &= ~(1 << stage)
    return NONE, NONE
