"""Games of the planner against chance, as examples for TD(λ) (Sutton, 1988).

Each unseen card is drawn at the moment that it shows, from a random stream that no seeded deal
uses. Both outputs learn from every game, each toward the plan that it would itself have chosen.
"""

from typing import Any

import numpy as np

from klondike_odds.engine.arrays import Ints
from klondike_odds.engine.board import MOST_CARDS, Board, lay_out
from klondike_odds.engine.jit import inline, kernel
from klondike_odds.engine.shuffle import below, first_counter, shuffle
from klondike_odds.players.expert.features import describe
from klondike_odds.players.expert.gradient import add_gradient
from klondike_odds.players.expert.luck import add_luck_gradient, luck
from klondike_odds.players.expert.network import CARDS, OBJECTIVES, WIN, Floats, estimate
from klondike_odds.players.expert.outlook import OUTLOOK
from klondike_odds.players.expert.plans import IMAGINED, Plans, find_plans, finish, worth_of
from klondike_odds.players.expert.state import (
    LINE_ROOM,
    STATE,
    cards_pending,
    list_unseen,
    read_state,
    reveal,
)
from klondike_odds.players.expert.steps import is_reversible, settle
from klondike_odds.players.expert.vectors import copy_record
from klondike_odds.players.referee import Referee, begin

STREAM = 2
_TRACE = 0.7
"""The λ: the weight of the next card's surprise against this one's."""
_NOISE = 0.1
"""The most that is added to a plan's log-odds, so that close seconds get tried."""
_SETTLED, _PLAYED_OUT = 0.007, 7
"""All games but one in seven stop once their result is this sure: the rest would teach little."""
_NOISE_STEPS = 1024

EXAMPLE = np.dtype(
    [
        ("end", OUTLOOK),
        ("game", np.int64),  # the index of its rules
        ("shown", np.int8, MOST_CARDS),  # the kinds of the cards that then showed
        ("targets", np.float64, len(OBJECTIVES)),
        ("chosen", np.float64, len(OBJECTIVES)),  # the estimates of this end, with their luck...
        ("best", np.float64, len(OBJECTIVES)),  # ...and the best of its rivals'
    ],
    align=True,
)
TABLE = np.dtype(
    [
        ("state", STATE),
        ("deal", np.int8, MOST_CARDS),
        ("unseen", np.int64, MOST_CARDS),
        ("line", np.int64, LINE_ROOM),
        ("games", np.int64, len(OBJECTIVES)),  # played for each objective...
        ("results", np.float64, len(OBJECTIVES)),  # ...and the sum of what they came to
    ],
    align=True,
)


@inline
def _deal(rules: Board, board: Board, referee: Referee, table: Any, counter: int) -> int:
    deal = table.deal[: rules.deck_size]
    for place in range(len(deal)):
        deal[place] = place % (4 * rules.ranks)
    counter = shuffle(deal, counter)
    lay_out(board, deal)
    begin(referee, board)
    read_state(rules, table.state, board)
    return counter


@inline
def _choose(plans: Plans, example: Any, counter: int) -> int:
    chosen, most = 0, -1.0
    example.best[WIN] = example.best[CARDS] = 0.0
    for plan in range(plans.count):
        counter, noise = below(counter, _NOISE_STEPS)
        value = worth_of(plans, plan)
        value += _NOISE * noise / _NOISE_STEPS * value * (1 - value) / (1 + plans.objective)
        if value > most:
            chosen, most = plan, value
        for which in range(len(OBJECTIVES)):
            example.best[which] = max(example.best[which], plans.plans[plan].values[which])
    copy_record(example.end, plans.plans[chosen].end)
    return counter


@kernel
def _with_luck(rules: Board, weights: Floats, plans: Plans, example: Any) -> tuple[float, float]:
    """The network's two outputs for an example, each moved by the luck of the cards shown."""
    features, layers, state = plans.features, plans.layers, example.end.state
    describe(rules, features, example.end)
    win, more = estimate(weights, features, layers, True)
    win += win * (1 - win) * luck(rules, weights, features, layers, state, example.shown, WIN)
    more += more * (1 - more) * luck(rules, weights, features, layers, state, example.shown, CARDS)
    return win, more


@kernel
def _play(
    rules: Board, weights: Floats, plans: Plans, table: Any, examples: Any, counter: int
) -> int:
    """Play the table's state out, with an example for each plan made. Returns their number."""
    state, turns = table.state, 0
    counter, lot = below(counter, _PLAYED_OUT)
    while True:
        table.line[0] = 0
        settle(rules, state, is_reversible(rules, state), table.line)
        if not find_plans(rules, weights, plans, state, IMAGINED):
            cards = finish(rules, plans, state, IMAGINED)[0]
            results = 1.0 * (cards == rules.deck_size), cards / rules.deck_size
            break
        example = examples[turns]
        counter = _choose(plans, example, counter)
        results = example.best[WIN], example.best[CARDS]
        is_hopeless = results[WIN] < _SETTLED and plans.objective == WIN
        if lot and (results[WIN] > 1 - _SETTLED or is_hopeless):
            break
        copy_record(state, example.end.state)
        unseen = list_unseen(rules, state, table.unseen)
        for at in range(cards_pending(rules, state)):
            counter, offset = below(counter, unseen - at)
            table.unseen[at], table.unseen[at + offset] = (
                table.unseen[at + offset],
                table.unseen[at],
            )
            example.shown[at] = table.unseen[at]
        win, more = _with_luck(rules, weights, plans, example)
        up = state.foundation_cards / rules.deck_size
        example.chosen[WIN], example.chosen[CARDS] = win, up + (1 - up) * more
        reveal(rules, state, table.unseen)
        turns += 1
    table.games[plans.objective] += 1
    table.results[plans.objective] += results[plans.objective]
    for which in range(len(OBJECTIVES)):
        target = results[which]
        for turn in range(turns - 1, -1, -1):
            example = examples[turn]
            example.targets[which] = target
            target = example.best[which] + _TRACE * (target - example.chosen[which])
    return turns


@kernel
def play_games(
    games: Any,
    boards: Any,
    referee: Referee,
    weights: Floats,
    plans: Plans,
    table: Any,
    examples: Any,
    numbers: Ints,
    seed: int,
) -> int:
    """Play the games with these numbers, which take turns at the rules and the objectives.

    Returns how many examples were written. ``boards`` has a spare for each of ``games``.
    """
    written = 0
    for number in numbers:
        game = number // len(OBJECTIVES) % len(games)
        plans.objective = number % len(OBJECTIVES)
        counter = _deal(
            games[game], boards[game], referee, table, first_counter(seed, number, STREAM)
        )
        turns = _play(games[game], weights, plans, table, examples[written:], counter)
        for _ in range(turns):
            examples[written].game = game
            written += 1
    return written


@kernel
def batch_gradient(
    games: Any, weights: Floats, plans: Plans, examples: Any, batch: Ints, gradient: Floats
) -> None:
    """Add up the gradient of the cross-entropy."""
    for row in batch:
        example = examples[row]
        rules = games[example.game]
        win, more = _with_luck(rules, weights, plans, example)
        state, features, layers = example.end.state, plans.features, plans.layers
        up = state.foundation_cards / rules.deck_size
        errors = win - example.targets[WIN], more - (example.targets[CARDS] - up) / (1 - up)
        add_luck_gradient(rules, weights, features, layers, state, example.shown, errors, gradient)
        add_gradient(weights, features, layers, errors, gradient)
