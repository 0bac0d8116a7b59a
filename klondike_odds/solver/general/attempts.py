"""The attempts made on one deal: how many nodes each gets, and how it weighs positions.

A hard win is usually easy with other weights, while a proof of loss needs one long search with
any. So short searches that restart on Luby's schedule take turns with one that never restarts.
"""

import json
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from klondike_odds.engine.arrays import Ints
from klondike_odds.engine.jit import inline, kernel
from klondike_odds.engine.records import Array, Record, field
from klondike_odds.engine.shuffle import mix
from klondike_odds.engine.tables import RuleTables
from klondike_odds.game.rules import Rules
from klondike_odds.solver.general.best_first import (
    FINISHED,
    FULL,
    PAUSED,
    Workspace,
    advance,
    begin,
)
from klondike_odds.solver.general.estimate import FEATURES, Weights
from klondike_odds.solver.general.floating import Floating, forget_deal
from klondike_odds.solver.general.guide import Guide, show_start
from klondike_odds.solver.general.store import Store


class Family(NamedTuple):
    """Games that are searched alike."""

    name: str
    """Its key in ``weights.json``."""
    first_nodes: int
    proof_percents: tuple[int, int]
    """The long search's nodes for each 100 of a short one, before and after ``_LATE`` nodes."""
    stagings: tuple[tuple[int, int], ...]
    """The pairs of ``stage_per_turn`` and ``stage_per_stray`` that attempts take in turn."""
    counters: int = 1 << 14
    """For counting similar positions. A power of two; every attempt has to clear them."""
    short_share: float = 0.25
    """Of the memory. A long first attempt needs most of it."""


_REDEALT_WASTE = Family("redealt-waste", 1000, (100, 1000), ((2, 16), (4, 8), (0, 16), (2, 4)))
_ONE_PASS_WASTE = Family("one-pass-waste", 3000, (100, 600), ((8, 0), (3, 3), (4, 0), (16, 0)))
_RESERVES = Family("reserves", 2000, (300, 1000), ((48, 4), (16, 0), (32, 8)))
_COLUMNS = Family("columns", 2000, (300, 1500), ((48, 4),))
_SEVERAL_DECKS = Family("several-decks", 100_000, (10, 10), ((16, 0),), counters=1 << 19)
_SEVERAL_DECKS_KINGS = Family(
    "several-decks-kings", 1_500_000, (10, 10), ((48, 4),), 1 << 19, short_share=0.85
)
_SEVERAL_DECKS_WASTE = Family(
    "several-decks-waste", 100_000, (10, 10), ((8, 0), (4, 8), (0, 16)), counters=1 << 19
)
_SINGLE_CARDS = Family("single-cards", 10_000, (100, 100), ((0, 16), (0, 8), (0, 0)))

_LEARNED = json.loads(files(__package__).joinpath("weights.json").read_text("utf-8"))
_LATE = 50_000
"""In some games, most deals that take more nodes than this are lost."""
_MOST_STAGINGS = 8
_QUARTERS = 4
_FACTORS = (1, 2, 3, 4, 4, 6, 8, 12)
"""In quarters: after the first attempt, each weight is scaled by one of these."""


class Plan(Record):
    only_proofs: int  # whether to give up once the long search has no room
    first_nodes: int
    proof_percents: Array[int] = field(2)
    weights: Array[int] = field(len(FEATURES))
    staging_count: int
    stagings: Ints = field(_MOST_STAGINGS, 2)


def family_of(rules: Rules) -> Family:
    if rules.stock == "columns" and rules.decks == 1:
        return _COLUMNS
    if rules.stock == "columns":
        return _SEVERAL_DECKS_KINGS if rules.spaces == "kings" else _SEVERAL_DECKS
    if rules.decks > 1:
        return _SEVERAL_DECKS_WASTE
    if rules.groups == "single":
        return _SINGLE_CARDS
    if rules.stock == "reserves":
        return _RESERVES
    return _ONE_PASS_WASTE if rules.passes == 1 else _REDEALT_WASTE


def new_plan(rules: Rules) -> Plan:
    """The attempts for these rules. Only where they end depends on the budget."""
    plan, family = Plan.new(), family_of(rules)
    plan.first_nodes = family.first_nodes
    plan.proof_percents[:] = family.proof_percents
    plan.weights[:] = [_LEARNED[family.name][name] for name in FEATURES]
    plan.staging_count = len(family.stagings)
    plan.stagings[: len(family.stagings)] = family.stagings
    return plan


@inline
def _set_weights(plan: Plan, attempt: int, weights: Array[Weights]) -> None:
    numbers = weights.view(np.int64)
    for feature in range(len(FEATURES)):
        factor = _FACTORS[mix(attempt * len(FEATURES) + feature) % len(_FACTORS)]
        numbers[feature] = plan.weights[feature] * (factor if attempt else _QUARTERS) // _QUARTERS
    staging = attempt % (plan.staging_count + 1) - 1
    if staging >= 0:
        weights[0].stage_per_turn, weights[0].stage_per_stray = plan.stagings[staging]


@kernel
def search(
    rules: RuleTables,
    short: Store,
    long: Store,
    work: Workspace,
    guide: Guide | None,
    floating: Floating | None,
    plan: Plan,
    stop: Ints,
) -> tuple[bool, bool]:
    """Do the task in ``work``.

    Returns whether a search finished, and whether that was the long one.
    """
    show_start(guide, rules, work.start.board)
    forget_deal(floating)
    work.nodes = attempt = 0
    # Knuth's "reluctant doubling" gives Luby's sequence: 1, 1, 2, 1, 1, 2, 4, ...
    rounds = length = 1
    long_ending = PAUSED
    while work.nodes < work.max_nodes and not stop[0]:
        nodes = plan.first_nodes * length
        short.progress.is_estimating = True
        _set_weights(plan, attempt, short.progress.weights)
        begin(short, work)
        if advance(rules, short, work, guide, floating, work.nodes + nodes, stop) == FINISHED:
            return True, False
        if long_ending != FULL and work.nodes < work.max_nodes:
            if not attempt:
                begin(long, work)
            nodes = nodes * plan.proof_percents[int(work.nodes > _LATE)] // 100
            long_ending = advance(rules, long, work, guide, floating, work.nodes + nodes, stop)
            if long_ending == FINISHED:
                return True, True
            if long_ending == FULL and plan.only_proofs:
                break
        attempt += 1
        rounds, length = (rounds + 1, 1) if rounds & -rounds == length else (rounds, 2 * length)
    return False, False
