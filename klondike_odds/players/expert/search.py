"""A search through the states that steps reach without showing a card, with a transposition table.

Listing plans, looking ahead for the network's features and finishing a game are all walks of this
one kind. They differ in which node they take next, and when they stop.
"""

from typing import Any

import numpy as np

from klondike_odds.engine.arrays import Ints
from klondike_odds.engine.bits import highest
from klondike_odds.engine.board import Board
from klondike_odds.engine.jit import inline, kernel
from klondike_odds.engine.moves import FOUNDATION, WASTE, unpack
from klondike_odds.engine.shuffle import mix
from klondike_odds.players.expert.state import NONE, STATE, State, has_many_passes, hashed, kind_of
from klondike_odds.players.expert.steps import (
    MOST_STEPS,
    NO_STEP,
    STEPS,
    TURNS_A_CARD,
    Steps,
    arrangement_of,
    is_reversible,
    list_steps,
    make_move,
    runs_shift,
    settle,
    take_step,
)
from klondike_odds.players.expert.vectors import copy_record

Search = Any
"""A record of the type ``SEARCH``."""

MOST_NODES = 16_000
ROOT, NO_NODE = 0, -1
_ROOM = MOST_NODES + MOST_STEPS + 1  # The last node to branch may overshoot.
_SLOTS = 1 << 15

NODE = np.dtype(
    [
        ("parent", np.int64),
        ("step", np.int64),
        ("could_rise", np.int64),  # the kinds that had such a step at some parent
        ("could_cross", np.int64),
        ("taken", np.int64),  # the kinds taken from the waste since the root
        ("key", np.int64),
    ],
    align=True,
)
SEARCH = np.dtype(
    [
        ("count", np.int64),
        ("most_nodes", np.int64),
        ("most_arrangements", np.int64),
        ("arrangements_seen", np.int64),  # in all searches so far: the measure of work
        ("visit", np.int64),  # goes up with each search, which empties the table
        ("slot_mask", np.int64),  # a small search keeps to a small part of the table
        ("found", STEPS),  # of the node last looked at
        ("spare", STATE),
        ("slots", np.int64, (_SLOTS, 2)),  # a visit and a node
        ("waiting", np.int64, _ROOM),
        ("nodes", NODE, _ROOM),
        ("states", STATE, _ROOM),
    ],
    align=True,
)


@inline
def _key(rules: Board, state: State) -> int:
    """Equal for states that are the same game, but for the passes used."""
    key, waste = state.home_key, state.waste_size
    if not is_reversible(rules, state):
        key += 3 * state.up_key
    if not runs_shift(rules, state):
        key += state.place_key
    if rules.reverse_draw:
        for place in range(state.talon_size):
            key ^= hashed((place + 1) << 16 | state.talon[place])
    elif has_many_passes(rules, state) and (waste == state.talon_size or waste % rules.draw == 0):
        waste = 0
    return mix(key + waste)


@kernel
def _keep_if_new(rules: Board, search: Search) -> int:
    """Make a node of the state just past the last. Returns it, or the one that it repeats."""
    new: int = search.count
    key = _key(rules, search.states[new])
    slot = key & search.slot_mask
    while search.slots[slot, 0] == search.visit:
        old: int = search.slots[slot, 1]
        if search.nodes[old].key == key:
            if search.states[old].redeals <= search.states[new].redeals:
                return old
            break
        slot = slot + 1 & search.slot_mask
    search.slots[slot, 0], search.slots[slot, 1] = search.visit, new
    node = search.nodes[new]
    node.key, node.parent = key, NO_NODE
    node.could_rise = node.could_cross = node.taken = 0
    search.count += 1
    return new


@kernel
def start(rules: Board, search: Search, state: State, nodes: int, arrangements: int) -> None:
    """Begin a search of about so many nodes, with so many arrangements each."""
    search.visit += 1
    search.count, search.most_nodes, search.most_arrangements = 0, nodes, arrangements
    search.slot_mask = min(4 << highest(nodes + MOST_STEPS), _SLOTS) - 1
    copy_record(search.states[ROOT], state)
    _keep_if_new(rules, search)


@inline
def look(rules: Board, search: Search, node: int) -> None:
    """List a node's steps in ``search.found``."""
    list_steps(rules, search.found, search.states[node], search.most_arrangements)
    search.arrangements_seen += search.found.arranged


@inline
def _guests_in_a_space(rules: Board, found: Steps, step: int) -> int:
    """The kinds that a step's card takes, if it fills a space. For those it cannot wait."""
    card, _, target = unpack(step)
    before = found.arrangements[arrangement_of(step)]
    return rules.takes[kind_of(card)] if target != FOUNDATION and before.top[target] == NONE else 0


@kernel
def branch(rules: Board, search: Search, parent: int) -> None:
    """After ``look``, add a node for each step that turns no card, if there is room."""
    found = search.found
    is_forced = found.forced != NO_STEP and not found.forced & TURNS_A_CARD
    if search.count >= search.most_nodes:
        return
    for step in found.steps[: found.count]:
        if step & TURNS_A_CARD or (is_forced and step != found.forced):
            continue
        new = search.count
        take_step(rules, found, step, search.states[new])
        node = search.nodes[_keep_if_new(rules, search)]
        if search.count > new:
            card, source, _ = unpack(step)
            node.parent, node.step = parent, step
            node.taken = search.nodes[parent].taken | (source == WASTE) << kind_of(card)
        if node.parent != NO_NODE and not is_forced:
            node.could_rise |= found.rises
            node.could_cross |= found.crosses & ~_guests_in_a_space(rules, found, step)


@kernel
def best_finish(rules: Board, search: Search) -> tuple[int, int]:
    """Search depth first for the most cards that go up with no card shown: how many, and where."""
    most, best = -1, ROOT
    search.waiting[0], waiting = ROOT, 1
    while waiting and most < rules.deck_size:
        waiting -= 1
        node = search.waiting[waiting]
        copy_record(search.spare, search.states[node])
        search.found.line[0] = 0
        settle(rules, search.spare, True, search.found.line)
        if search.spare.foundation_cards > most:
            most, best = search.spare.foundation_cards, node
        if search.count < search.most_nodes:
            first = search.count
            look(rules, search, node)
            branch(rules, search, node)
            for child in range(search.count - 1, first - 1, -1):
                search.waiting[waiting] = child
                waiting += 1
    return most, best


@kernel
def write_step(rules: Board, search: Search, node: int, step: int, line: Ints) -> None:
    """Add to a line the moves of one of a node's steps, and leave their end in ``search.spare``."""
    found, here = search.found, 0
    look(rules, search, node)
    copy_record(search.spare, search.states[node])
    while here != arrangement_of(step):
        after = arrangement_of(step)
        while arrangement_of(found.idle_moves[after]) != here:
            after = arrangement_of(found.idle_moves[after])
        make_move(rules, search.spare, found.idle_moves[after], line)
        here = after
    make_move(rules, search.spare, step, line)


@kernel
def write_path(rules: Board, search: Search, goal: int, line: Ints) -> None:
    """Add to a line the moves from the root to a node."""
    here = ROOT
    while here != goal:
        after = goal
        while search.nodes[after].parent != here:
            after = search.nodes[after].parent
        write_step(rules, search, here, search.nodes[after].step, line)
        settle(rules, search.spare, is_reversible(rules, search.spare), line)
        here = after
