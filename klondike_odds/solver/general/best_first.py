"""The search itself: greedy best first, within each stage of the game in turn.

It remembers every position that it meets, so running out of positions is a proof, and nothing is
searched twice. Giving each stage a turn keeps it from sinking into one good-looking dead end.
"""

import numpy as np

from klondike_odds.engine.arrays import Ints
from klondike_odds.engine.bits import highest
from klondike_odds.engine.jit import inline, kernel
from klondike_odds.engine.legal import MOST_MOVES
from klondike_odds.engine.moves import DRAW, NO_MOVE
from klondike_odds.engine.records import Array, Record, copy_record, field
from klondike_odds.engine.shuffle import mix
from klondike_odds.engine.tables import TO_WASTE, RuleTables
from klondike_odds.solver.general.estimate import Scales, estimate, weigh_piles
from klondike_odds.solver.general.floating import Floating, sinks
from klondike_odds.solver.general.guide import Guide, ask
from klondike_odds.solver.general.node import Node
from klondike_odds.solver.general.steps import LONGEST_STEP, take_step, useful_steps
from klondike_odds.solver.general.store import (
    BATCH,
    NONE,
    Store,
    clear_store,
    dequeue,
    drop_unused,
    enqueue,
    may_expand,
    new_node,
)
from klondike_odds.solver.relaxation import Relaxation, foundation_bound
from klondike_odds.solver.table import enter, find, has_room, prefetch, word

FINISHED, PAUSED, FULL = range(3)
"""How a search stops: it reaches its goal or proves that it cannot; at its limit; out of room
or of budget."""

_MOST_COUNTED = 2**15 - 1
_WHOLE_WORD = -1
_LEAST_COST = 2048
"""Added to every estimate, since weights may be negative and the queues start at zero."""
_PER_CARD_LEFT, _PER_TALON_CARD = 8, 32


class Workspace(Record):
    # The task.
    start: Node
    beat: int  # the foundation cards to do better than; rises as more are found
    goal: int  # those that end the search
    nodes: int  # the positions met, in all attempts together
    max_nodes: int
    is_bounded: int  # the switches of two prunings
    lets_cards_wait: int
    # Scratch.
    child: Node
    moves: Array[int] = field(LONGEST_STEP)
    relaxed: Relaxation
    scales: Scales
    steps: Array[int] = field(MOST_MOVES)


@inline
def _doublings(met: Ints, signature: int) -> int:
    """Count one more position with this signature, and return the count's logarithm."""
    counter = np.uint64(mix(signature) & len(met) - 1)
    times = met[counter] = min(met[counter] + 1, _MOST_COUNTED)
    return highest(times)


@inline
def _priority(rules: RuleTables, store: Store, work: Workspace, node: Node) -> tuple[int, int]:
    """The stage and the cost with which a position waits."""
    weights = store.progress.weights[0]
    cost, stage, signature = estimate(rules, node.board, weights, work.scales)
    cost += (
        _LEAST_COST
        + weights.step * (node.depth + 1)
        + weights.familiar_strays * _doublings(store.met, signature)
        + weights.familiar_foundations * _doublings(store.met, mix(signature) ^ node.board.next_up)
    )
    return stage, cost


@inline
def _plain_cost(rules: RuleTables, node: Node) -> int:
    """An order that is nearly depth first, so few positions wait. The depth keeps lines short."""
    left = rules.deck_size - node.board.foundation_cards
    return _PER_CARD_LEFT * left + _PER_TALON_CARD * node.board.talon_size + node.depth


@inline
def _make_node(rules: RuleTables, store: Store, work: Workspace, parent: int, step: int) -> int:
    index = new_node(store)
    node = store.nodes[index]
    copy_record(node, store.nodes[parent])
    take_step(rules, node, step, work.moves)
    node.step, node.parent, node.depth, node.users = step, parent, node.depth + 1, 0
    work.beat = max(work.beat, node.board.foundation_cards)
    return index


@kernel
def begin(store: Store, work: Workspace) -> None:
    """Set a store up for a search from the start."""
    clear_store(store)
    index = new_node(store)
    node = store.nodes[index]
    copy_record(node, work.start)
    node.parent, node.depth, node.users = NONE, 0, 1
    enqueue(store, index, NO_MOVE, 0, 0)
    work.nodes += 1


@inline
def _hopeful_steps(
    rules: RuleTables,
    work: Workspace,
    guide: Guide | None,
    floating: Floating | None,
    node: Node,
    stop: Ints,
) -> int:
    """List the useful steps, but none that a looser game rules out."""
    board, must_win = node.board, work.beat + 1 == rules.deck_size
    if must_win and sinks(floating, work.start.board, board, work.nodes, stop):
        return 0
    may_deal = not work.is_bounded
    if not may_deal and board.talon_size and rules.stock_goes != TO_WASTE:
        may_deal = foundation_bound(rules, board, work.relaxed, True) > work.beat
    has_hope = may_deal or node.step == DRAW  # Before a deal, the same was asked.
    if not has_hope and foundation_bound(rules, board, work.relaxed, False) <= work.beat:
        return 0
    is_lost, nodes = ask(guide, rules, board, work.nodes, stop)
    work.nodes = min(work.nodes + nodes, work.max_nodes)
    return 0 if is_lost else useful_steps(rules, node, work.steps, may_deal, work.lets_cards_wait)


@inline
def _expand(
    rules: RuleTables,
    store: Store,
    work: Workspace,
    guide: Guide | None,
    floating: Floating | None,
    index: int,
    listed: int,
    stop: Ints,
) -> int:
    """Add a node's children to ``store.children``, and return the list's new length.

    If one reaches the goal, it becomes the store's last node.
    """
    node = store.nodes[index]
    steps = _hopeful_steps(rules, work, guide, floating, node, stop)
    for step in work.steps[:steps]:
        child = store.children[listed]
        copy_record(child, node)
        take_step(rules, child, step, work.moves)
        if child.board.foundation_cards >= work.goal:
            _make_node(rules, store, work, index, step)
            break
        child.parent, child.step = index, step
        prefetch(store.table, child.low or 1, child.high)
        listed += 1
    node.users = steps
    drop_unused(store, index)
    return listed


@inline
def _enqueue_new_children(rules: RuleTables, store: Store, work: Workspace, listed: int) -> bool:
    """Returns whether the table and the budget had room for them."""
    table, progress, weighed = store.table, store.progress, NONE
    for at in range(listed):
        if not has_room(table):
            return False
        met = store.children[at]
        low = met.low or 1  # The table takes zero for an empty slot.
        parent, slot = store.nodes[met.parent], find(table, low, met.high, _WHOLE_WORD)
        if word(table, slot):
            parent.users -= 1
            drop_unused(store, met.parent)
            continue
        if work.nodes == work.max_nodes:
            return False
        enter(table, slot, low, met.high)
        work.nodes += 1
        stage, cost = 0, _plain_cost(rules, met)
        if progress.is_estimating:
            if weighed != met.parent:
                weigh_piles(rules, parent.board, progress.weights[0], work.scales)
            weighed = met.parent
            stage, cost = _priority(rules, store, work, met)
        enqueue(store, met.parent, met.step, stage, cost)
    return True


@kernel
def advance(
    rules: RuleTables,
    store: Store,
    work: Workspace,
    guide: Guide | None,
    floating: Floating | None,
    limit: int,
    stop: Ints,
) -> int:
    """Search on until ``work.nodes`` is past ``limit``.

    If it is ``FINISHED``, either the store's last node has reached the goal, or no position does
    better than ``work.beat``.
    """
    batch = 1 if store.progress.is_estimating else BATCH
    while work.nodes <= limit and not stop[0]:
        listed = 0
        while listed < batch:
            if not may_expand(store):
                return FULL
            parent, step = dequeue(store)
            if parent == NONE:
                break
            index = _make_node(rules, store, work, parent, step)
            if work.beat < work.goal:
                listed = _expand(rules, store, work, guide, floating, index, listed, stop)
            if work.beat >= work.goal:
                return FINISHED
        if not listed:
            return FINISHED
        if not _enqueue_new_children(rules, store, work, listed):
            return FULL
    return PAUSED
