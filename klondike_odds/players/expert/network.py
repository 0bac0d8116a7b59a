"""The network that judges the end of a plan: a small graph network over the cards.

A card starts as the sum of its features' rows. In each round it passes through a layer that all
cards share, and then hears from its relatives and from the sum of all cards (message passing:
Gilmer and others, 2017). The last sum goes through one more layer to two outputs: the chance of
winning, and the share of the cards that will reach the foundations. Only additions, products and
quotients in a fixed order are used, so every processor gives the same answer.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from klondike_odds.engine.bits import lowest
from klondike_odds.engine.cards import MOST_CARDS
from klondike_odds.engine.jit import inline, kernel
from klondike_odds.engine.records import Record, field
from klondike_odds.players.expert.graph import RELATIONS, SHARED_FEATURES, TABLE_ROWS, Features
from klondike_odds.players.expert.vectors import (
    WIDTH,
    Vector,
    add,
    multiply,
    positives,
    read,
    scale,
    total,
    where_positive,
    write,
    zeros,
)

Floats = NDArray[Any]
"""A float32 array."""

ROUNDS = 3
OBJECTIVES = ("win", "vegas")
WIN, CARDS = range(len(OBJECTIVES))
"""The outputs, one for each objective."""
POOLING = 1 / 16
"""Scales the sum over the cards of one deck."""

# The weights are one matrix of ``WIDTH`` columns. After the features' table, each round has these:
OWN_LAYER, POOLED_LAYER, GATES = 0, WIDTH, 2 * WIDTH
ROUND_ROWS = GATES + RELATIONS
# ...and then come these.
LAST_LAYER = TABLE_ROWS + ROUNDS * ROUND_ROWS
BIAS = LAST_LAYER + WIDTH
FROM_POOLED = BIAS + 1
FROM_LAST = FROM_POOLED + len(OBJECTIVES)
LUCK, LUCK_PLACES = FROM_LAST + len(OBJECTIVES), 4
"""Only training reads these rows: see ``foresight``."""
WEIGHT_ROWS = LUCK + LUCK_PLACES * len(OBJECTIVES)
ROUND_STARTS = range(TABLE_ROWS, LAST_LAYER, ROUND_ROWS)
LAYERS = (*(first + at for first in ROUND_STARTS for at in (OWN_LAYER, POOLED_LAYER)), LAST_LAYER)
"""The first row of each square block."""


class Layers(Record):
    # What the cards say in each round.
    sums: Floats = field(ROUNDS, MOST_CARDS, WIDTH, of=np.float32)
    # Rectified, with the messages.
    active: Floats = field(ROUNDS + 1, MOST_CARDS, WIDTH, of=np.float32)
    pooled: Floats = field(ROUNDS + 1, WIDTH, of=np.float32)
    last: Floats = field(WIDTH, of=np.float32)
    # Gradients, for training.
    by_sums: Floats = field(MOST_CARDS, WIDTH, of=np.float32)
    by_active: Floats = field(MOST_CARDS, WIDTH, of=np.float32)
    by_pooled: Floats = field(WIDTH, of=np.float32)


@inline
def logistic(log_odds: float) -> float:
    """With ``exp(x)`` as ``(1 + x / 2**16) ** 2**16``, which needs no library."""
    odds = 1 + min(max(log_odds, -30.0), 30.0) / 65536
    for _ in range(16):
        odds *= odds
    return 1 - 1 / (1 + odds)


@inline
def _rectified(vector: Vector) -> Vector:
    return where_positive(vector, vector)


@inline
def first_unit(units: tuple[int, int]) -> tuple[np.uint64, tuple[int, int]]:
    """The number of the lowest bit of two words, and the words without it."""
    low, high = units
    is_high = low == 0
    return np.uint64(lowest(low) + is_high * lowest(high)), (low & low - 1, high & high - is_high)


@inline
def _through(weights: Floats, layer: int, inputs: Floats, sums: Vector) -> Vector:
    """Add a layer's product with rectified inputs. Most are zero, and are skipped."""
    units = positives(read(inputs))
    while units[0] | units[1]:
        unit, units = first_unit(units)
        sums = add(sums, scale(read(weights[np.uint64(layer) + unit]), inputs[unit]))
    return sums


@kernel
def estimate(weights: Floats, features: Features, layers: Layers) -> tuple[float, float]:
    """Both outputs, each from 0 to 1. ``layers`` then has all that training needs.

    Each stage is done for all cards before the next, so that its weights stay in the nearest cache.
    """
    shared = pooled = zeros()
    pooling = POOLING / features.decks
    for at in range(SHARED_FEATURES):
        shared = add(shared, read(weights[features.shared[at]]))
    for card in range(features.cards):
        sums = shared
        for at in range(features.row_counts[card]):
            sums = add(sums, read(weights[features.rows[card, at]]))
        write(layers.sums[0, card], sums)
        write(layers.active[0, card], _rectified(sums))
        pooled = add(pooled, _rectified(sums))
    write(layers.pooled[0], scale(pooled, pooling))
    for number in range(ROUNDS):
        first, said = TABLE_ROWS + number * ROUND_ROWS, layers.sums[number]
        for card in range(features.cards):
            sums, active = read(layers.sums[max(number - 1, 0), card]), layers.active[number, card]
            write(said[card], _through(weights, first + OWN_LAYER, active, sums))
        shared = _through(weights, first + POOLED_LAYER, layers.pooled[number], zeros())
        gates, pooled = weights[first + GATES :], zeros()
        for card in range(features.cards):
            sums = add(shared, read(said[card]))
            for edge in range(features.edge_counts[card]):
                gate = read(gates[features.relations[card, edge]])
                sums = add(sums, multiply(gate, read(said[features.relatives[card, edge]])))
            write(layers.active[number + 1, card], _rectified(sums))
            pooled = add(pooled, _rectified(sums))
        write(layers.pooled[number + 1], scale(pooled, pooling))
    last = _rectified(_through(weights, LAST_LAYER, layers.pooled[ROUNDS], read(weights[BIAS])))
    write(layers.last, last)
    return _output(weights, layers, WIN), _output(weights, layers, CARDS)


@inline
def _output(weights: Floats, layers: Layers, which: int) -> float:
    direct = multiply(read(weights[FROM_POOLED + which]), read(layers.pooled[ROUNDS]))
    return logistic(
        total(add(direct, multiply(read(weights[FROM_LAST + which]), read(layers.last))))
    )
