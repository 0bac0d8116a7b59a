"""The plans open in a state, each with the network's estimate of where it ends.

A *plan* is a line of steps up to the next unseen card: its last move turns a face-down card, or
draws from the unseen stock. Its end is an afterstate, with those cards pending.
"""

from typing import NamedTuple

import numpy as np

from klondike_odds.engine.board import NO_PILE, Board
from klondike_odds.engine.cards import has
from klondike_odds.engine.jit import inline, kernel
from klondike_odds.engine.legal import spaces, turning_move
from klondike_odds.engine.moves import FIRST_RESERVE, FOUNDATION, NO_MOVE, STOCK, unpack
from klondike_odds.engine.records import Array, Record, copy_record, field
from klondike_odds.engine.tables import RuleTables
from klondike_odds.players.expert.features import describe
from klondike_odds.players.expert.finishing import ORDERS, best_finish
from klondike_odds.players.expert.graph import Features
from klondike_odds.players.expert.network import CARDS, OBJECTIVES, Floats, Layers, estimate
from klondike_odds.players.expert.outlook import Outlook, look_out
from klondike_odds.players.expert.search import (
    MOST_NODES,
    NO_NODE,
    ROOT,
    Search,
    branch,
    look,
    start,
)
from klondike_odds.players.expert.steps import (
    MOST_ARRANGEMENTS,
    MOST_STEPS,
    TURNS_A_CARD,
    has_many_passes,
    has_open_stock,
    hiding_heads,
    nothing_waits,
    take_step,
)
from klondike_odds.players.expert.sweep import sweep_through


class Breadth(NamedTuple):
    """How far a search for plans goes."""

    plans: int
    patience: int
    """How many plans in a row may fail to beat the best of their sort."""
    nodes: int
    last_resort: int
    """The nodes of a search that has found no plan yet, or that finishes the game."""
    arrangements: int
    poor: float
    """If the best plan is worth less, the search is repeated without its rules of thumb."""
    attempts: int = 1
    """At finishing the game, each in another order."""


REAL = Breadth(
    plans=1024,
    patience=32,
    nodes=3000,
    last_resort=16_000,
    arrangements=MOST_ARRANGEMENTS,
    poor=0.3,
)
IMAGINED = Breadth(plans=256, patience=12, nodes=400, last_resort=3000, arrangements=16, poor=0.03)
FINAL = REAL._replace(last_resort=MOST_NODES, attempts=len(ORDERS))
"""For the one search that ends a real game. Where all is dealt face up, it is the whole game."""

_ROOM = REAL.plans + 2 * MOST_STEPS
_TIE_BREAK = 0.002
"""What all the cards up are worth beside a win, so that a lost game is still played well."""
_TAKEN = -2.0
_NEAR_NODES = 8
"""These are searched on even if every card can be turned: its place may serve another first."""
_WIDER = 6
"""How much further a search goes where few passes are left, so that few moves can be put off."""
_PASSES_TO_LOOK_FIRST = 16
"""With this many, the first is spent on seeing the stock."""


class Plan(Record):
    end: Outlook
    node: int  # where its last move starts
    step: int  # that move, or ``NO_MOVE`` for a draw
    values: Array[float] = field(len(OBJECTIVES), of=np.float64)


class Plans(Record):
    layers: Layers  # first, to be on a cache line
    objective: int
    estimates: int  # made in all searches so far
    count: int
    # The worth of the best plan that turns a card, and that draws.
    best: Array[float] = field(2, of=np.float64)
    improved: int  # the count when one of those last rose
    features: Features
    plans: Array[Plan] = field(_ROOM, of=Plan)
    # Of each node, or ``_TAKEN``.
    promise: Array[float] = field(MOST_NODES + MOST_STEPS + 1, of=np.float64)
    search: Search
    scout: Search  # for outlooks


@inline
def worth(plans: Plans, win: float, cards: float) -> float:
    """What a chance of winning and a share of cards up are worth under the objective, 0 to 1."""
    return cards if plans.objective == CARDS else win + _TIE_BREAK * (cards - win)


def least_chance(worths: Floats) -> Floats:
    """The chances of winning in these worths for the win, with the tie-break's most taken off."""
    return np.clip((worths - _TIE_BREAK) / (1 - _TIE_BREAK), 0, 1)


@inline
def worth_of(plans: Plans, plan: int) -> float:
    return worth(plans, plans.plans[plan].values[0], plans.plans[plan].values[1])


@kernel
def judge(rules: RuleTables, weights: Floats, plans: Plans, node: int, step: int) -> float:
    """Add the plan whose end is written just past the last, and return its worth."""
    plan = plans.plans[plans.count]
    look_out(rules, plans.scout, plan.end)
    describe(rules, plans.features, plan.end)
    win, more = estimate(weights, plans.features, plans.layers)
    up = plan.end.state.foundation_cards / rules.deck_size
    plan.node, plan.step, plan.values[0], plan.values[1] = node, step, win, up + (1 - up) * more
    plans.count += 1
    plans.estimates += 1
    value, sort = worth_of(plans, plans.count - 1), int(step == NO_MOVE)
    if value > plans.best[sort]:
        plans.best[sort], plans.improved = value, plans.count
    return value


@inline
def _could_wait(rules: RuleTables, plans: Plans, node: int, step: int) -> bool:
    """Whether a card could be turned with less done first. The rest can follow, with more known."""
    here = plans.search.nodes[node]
    card, source, target = unpack(step)
    if has(here.could_rise if target == FOUNDATION else here.could_cross, card):
        return True
    for plan in plans.plans[: plans.count * has_open_stock(rules)]:
        taken = plans.search.nodes[plan.node].taken
        if unpack(plan.step)[1] == source and taken != here.taken and not taken & ~here.taken:
            return True
    return False


@kernel
def _add_draws(rules: RuleTables, weights: Floats, plans: Plans, first: int) -> None:
    """For the nodes from ``first`` on, add the plan that draws there, if it is worth a look."""
    search = plans.search
    for node in range(first, search.count):
        state, parent = search.states[node], search.nodes[node].parent
        plans.promise[node] = 1.0 if parent == NO_NODE else plans.promise[parent]
        # A move within the tableau could as well be made after the draw.
        could_wait = parent != NO_NODE and unpack(search.nodes[node].step)[1] < FIRST_RESERVE
        may_draw = state.unseen_stock and turning_move(rules, state)
        if may_draw and (nothing_waits(rules, state) or not could_wait):
            end = plans.plans[plans.count].end.state
            copy_record(end, state)
            end.pending = STOCK
            plans.promise[node] = judge(rules, weights, plans, node, NO_MOVE)


@inline
def _most_promising(plans: Plans) -> int:
    best = ROOT
    for node in range(plans.search.count):
        best = node if plans.promise[node] > plans.promise[best] else best
    return NO_NODE if plans.promise[best] == _TAKEN else best


@inline
def _may_do_better(rules: RuleTables, search: Search, node: int, hopeful: int) -> bool:
    """Whether a card still lacks a step here, or might have a better one than into a space."""
    if hopeful & ~(search.found.rises & search.found.crosses):
        return True
    return rules.any_fills_space and spaces(rules, search.states[node]) != 0


@inline
def _start(rules: RuleTables, plans: Plans, state: Board, breadth: Breadth) -> None:
    """With more decks a line is longer and each node has more steps, so it needs more nodes."""
    nodes = min(breadth.last_resort * rules.decks**3, MOST_NODES)
    start(rules, plans.search, state, nodes, breadth.arrangements)


@inline
def _is_listed(plans: Plans, node: int, step: int) -> bool:
    is_listed = False
    for plan in plans.plans[: plans.count]:
        is_listed |= (plan.node == node) & (plan.step == step)
    return is_listed


@kernel
def _walk(
    rules: RuleTables,
    weights: Floats,
    plans: Plans,
    breadth: Breadth,
    hopeful: int,
    is_thorough: bool,
) -> None:
    """Go through the search's nodes from the root, and add the plans that end there.

    The walk is breadth first. With unseen cards in the stock it is best first instead, by the worth
    of drawing at each node. A thorough walk follows the usual one, and adds what that put off.
    """
    search, found, state = plans.search, plans.search.found, plans.search.states[ROOT]
    node, looked, wider = ROOT, 0, 1 if has_many_passes(rules, state) else _WIDER
    plans.improved = plans.count
    while plans.count < breadth.plans and node != NO_NODE:
        look(rules, search, node)
        looked += 1
        is_forced = node == ROOT and found.forced != NO_MOVE and found.forced & TURNS_A_CARD
        for step in found.steps[: found.count]:
            is_an_end = step == found.forced if is_forced else step & TURNS_A_CARD != 0
            if is_an_end and not (
                _is_listed(plans, node, step)
                if is_thorough
                else _could_wait(rules, plans, node, step)
            ):
                take_step(rules, found, step, plans.plans[plans.count].end.state)
                judge(rules, weights, plans, node, step)
        if is_forced:
            break
        first = search.count if node != ROOT or is_thorough else ROOT
        is_near = is_thorough or state.unseen_stock or looked <= _NEAR_NODES
        if is_near or _may_do_better(rules, search, node, hopeful):
            branch(rules, search, node)
        if state.unseen_stock:
            _add_draws(rules, weights, plans, first)
        if state.unseen_stock and not is_thorough:
            plans.promise[node] = _TAKEN
            node = _most_promising(plans)
        else:
            node = node + 1 if node + 1 < search.count else NO_NODE
        is_stale = plans.count - plans.improved >= wider * breadth.patience
        if plans.count and (looked >= wider * breadth.nodes or is_stale):
            break


@kernel
def find_plans(
    rules: RuleTables, weights: Floats, plans: Plans, state: Board, breadth: Breadth
) -> int:
    """List the plans of a settled state, and return how many there are.

    A state with cards pending is its own one plan.
    """
    plans.count, plans.best[0], plans.best[1] = 0, -1.0, -1.0
    if state.pending != NO_PILE:
        copy_record(plans.plans[0].end.state, state)
        judge(rules, weights, plans, ROOT, NO_MOVE)
        return 1
    _start(rules, plans, state, breadth)
    if state.unseen_stock and rules.passes >= _PASSES_TO_LOOK_FIRST and not rules.last_change:
        _add_draws(rules, weights, plans, 0)
        return 1
    sweep = plans.features.sweeps[0]
    sweep_through(rules, sweep, state, 0, False)
    hopeful = hiding_heads(rules, state) & sweep.moved
    if hopeful or state.unseen_stock:
        _walk(rules, weights, plans, breadth, hopeful, False)
    if hopeful and plans.count and max(plans.best[0], plans.best[1]) < breadth.poor:
        _walk(rules, weights, plans, breadth, hopeful, True)
    return plans.count


@kernel
def finish(rules: RuleTables, plans: Plans, state: Board, breadth: Breadth) -> tuple[int, int]:
    """The most cards found to go up if no more are shown, and the node from which they do."""
    search, most, best = plans.search, -1, 0
    for attempt in range(breadth.attempts):
        _start(rules, plans, state, breadth)
        cards, node = best_finish(rules, search, ORDERS[attempt])
        is_settled = cards == rules.deck_size or search.count < search.most_nodes
        if cards >= most and (is_settled or attempt + 1 == breadth.attempts):
            return cards, node
        if cards > most:
            most, best = cards, attempt
    _start(rules, plans, state, breadth)
    return best_finish(rules, search, ORDERS[best])
