"""Games of the planner against chance, as examples for TD(λ) (Sutton, 1988).

Each unseen card is drawn at the moment that it shows, from a random stream that no seeded deal
uses. Both outputs learn from every game, each toward the plan that it would itself have chosen.
"""

import numpy as np

from klondike_odds.engine.arrays import Ints
from klondike_odds.engine.board import list_unseen
from klondike_odds.engine.cards import MOST_CARDS
from klondike_odds.engine.jit import inline, kernel
from klondike_odds.engine.play import cards_pending, reveal
from klondike_odds.engine.records import Array, Record, copy_record, field
from klondike_odds.engine.shuffle import below, first_counter
from klondike_odds.engine.tables import RuleTables
from klondike_odds.players.expert.dealer import Dealer, deal_at_random
from klondike_odds.players.expert.features import describe
from klondike_odds.players.expert.foresight import add_luck_gradient, foreseen_luck
from klondike_odds.players.expert.gradient import add_gradient
from klondike_odds.players.expert.network import CARDS, OBJECTIVES, WIN, Floats, estimate
from klondike_odds.players.expert.outlook import Outlook
from klondike_odds.players.expert.plans import Breadth, Plans, find_plans, finish, worth_of
from klondike_odds.players.expert.steps import is_reversible, settle

STREAM = 2
_TRACE = 0.7
"""The λ: the weight of the next card's surprise against this one's."""
_NOISE = 0.1
"""The most that is added to a plan's log-odds, so that close seconds get tried."""
_SETTLED, _PLAYED_OUT = 0.007, 7
"""All games but one in seven stop once their result is this sure: the rest would teach little."""
_NOISE_STEPS = 1024


class Example(Record):
    end: Outlook
    game: int  # the index of its rules
    shown: Array[int] = field(MOST_CARDS, of=np.int8)  # the kinds of the cards that then showed
    targets: Array[float] = field(len(OBJECTIVES), of=np.float64)
    # The estimates of this end, with their luck...
    chosen: Array[float] = field(len(OBJECTIVES), of=np.float64)
    best: Array[float] = field(len(OBJECTIVES), of=np.float64)  # ...and the best of its rivals'


class Scorer(Dealer):
    games: Array[int] = field(len(OBJECTIVES))  # played for each objective...
    # ...and the sum of what they came to.
    results: Array[float] = field(len(OBJECTIVES), of=np.float64)


@inline
def _choose(plans: Plans, example: Example, counter: int) -> int:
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
def _with_luck(
    rules: RuleTables, weights: Floats, plans: Plans, example: Example
) -> tuple[float, float]:
    """The network's two outputs for an example, each moved by the luck of the cards shown."""
    features, layers, state = plans.features, plans.layers, example.end.state
    describe(rules, features, example.end)
    win, more = estimate(weights, features, layers)
    win_luck = foreseen_luck(rules, weights, features, layers, state, example.shown, WIN)
    more_luck = foreseen_luck(rules, weights, features, layers, state, example.shown, CARDS)
    return win + win * (1 - win) * win_luck, more + more * (1 - more) * more_luck


@kernel
def _play(
    rules: RuleTables,
    weights: Floats,
    plans: Plans,
    dealer: Scorer,
    examples: Array[Example],
    counter: int,
    breadth: Breadth,
) -> int:
    """Play the dealer's position out, with an example for each plan made. Returns their number."""
    state, turns = dealer.state, 0
    counter, lot = below(counter, _PLAYED_OUT)
    while True:
        dealer.line[0] = 0
        settle(rules, state, is_reversible(rules, state), dealer.line)
        if not find_plans(rules, weights, plans, state, breadth):
            cards = finish(rules, plans, state, breadth)[0]
            results = 1.0 * (cards == rules.deck_size), cards / rules.deck_size
            break
        example = examples[turns]
        counter = _choose(plans, example, counter)
        results = example.best[WIN], example.best[CARDS]
        is_hopeless = results[WIN] < _SETTLED and plans.objective == WIN
        if lot and (results[WIN] > 1 - _SETTLED or is_hopeless):
            break
        copy_record(state, example.end.state)
        unseen = list_unseen(rules, state, dealer.unseen)
        for at in range(cards_pending(rules, state)):
            counter, offset = below(counter, unseen - at)
            dealer.unseen[at], dealer.unseen[at + offset] = (
                dealer.unseen[at + offset],
                dealer.unseen[at],
            )
            example.shown[at] = dealer.unseen[at]
        win, more = _with_luck(rules, weights, plans, example)
        up = state.foundation_cards / rules.deck_size
        example.chosen[WIN], example.chosen[CARDS] = win, up + (1 - up) * more
        reveal(rules, state, dealer.unseen)
        turns += 1
    dealer.games[plans.objective] += 1
    dealer.results[plans.objective] += results[plans.objective]
    for which in range(len(OBJECTIVES)):
        target = results[which]
        for turn in range(turns - 1, -1, -1):
            example = examples[turn]
            example.targets[which] = target
            target = example.best[which] + _TRACE * (target - example.chosen[which])
    return turns


@kernel
def play_games(
    games: Array[RuleTables],
    weights: Floats,
    plans: Plans,
    dealer: Scorer,
    examples: Array[Example],
    numbers: Ints,
    seed: int,
    breadth: Breadth,
) -> int:
    """Play the games with these numbers, which take turns at the rules and the objectives.

    Returns how many examples were written.
    """
    written = 0
    for number in numbers:
        game = number // len(OBJECTIVES) % len(games)
        plans.objective = number % len(OBJECTIVES)
        counter = deal_at_random(games[game], dealer, first_counter(seed, number, STREAM))
        turns = _play(games[game], weights, plans, dealer, examples[written:], counter, breadth)
        for _ in range(turns):
            examples[written].game = game
            written += 1
    return written


@kernel
def batch_gradient(
    games: Array[RuleTables],
    weights: Floats,
    plans: Plans,
    examples: Array[Example],
    batch: Ints,
    gradient: Floats,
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
