"""The expert as a player."""

from collections.abc import Mapping
from typing import ClassVar

from klondike_odds.game.rules import Rules
from klondike_odds.players.expert.luck import Appraiser, hides_cards
from klondike_odds.players.expert.network import OBJECTIVES
from klondike_odds.players.expert.planner import Planner
from klondike_odds.players.expert.recall import Recall
from klondike_odds.players.expert.sampler import Sampler
from klondike_odds.players.expert.weights import SHIPPED, Weights, choose_weights
from klondike_odds.players.options import Number, Option, Settings, Switch, Word
from klondike_odds.players.player import CompiledPlayer, PlayOut, Weigh
from klondike_odds.players.second_chances import (
    NO_SECOND_CHANCES,
    SECOND_CHANCES,
    with_second_chances,
)

EFFORT = Number(16, 0, 10_000)
"""For each decision, the most positions that the network judges ahead, in hundreds."""
OBJECTIVE = Word(OBJECTIVES[0], OBJECTIVES[1:])
_SAMPLES_AN_EFFORT = 2


def is_weak_at(rules: Rules, weights: Weights) -> bool:
    """With three decks dealt onto the columns, the shipped weights lose to sampling."""
    return rules.decks > 2 and rules.stock == "columns" and weights.is_shipped


class Expert(CompiledPlayer):
    VERSION = 5
    ALGORITHM = "expectimax over a TD(λ) network"
    OPTIONS: ClassVar[Mapping[str, Option]] = {
        "effort": EFFORT,
        "objective": OBJECTIVE,
        "weights": Option(SHIPPED),
        "adjusted": Switch("true"),
        **SECOND_CHANCES,
    }
    ADDED_OPTIONS: ClassVar[Settings] = NO_SECOND_CHANCES

    def _check(self) -> None:
        self._weights = choose_weights(self.options["weights"], self.rules)
        self._is_sampling = is_weak_at(self.rules, self._weights)
        # A line that was chosen with hindsight has had more than its share of luck.
        has_one_try = NO_SECOND_CHANCES.items() <= self.options.items()
        is_wanted = self.options["adjusted"] == "true"
        self.weighs_luck = is_wanted and has_one_try and hides_cards(self.rules)
        # The fingerprint goes by what a file holds, and not by its name.
        self.options = {**self.options, "weights": self._weights.digest}

    @property
    def method(self) -> str:
        if self._is_sampling:
            return "determinized sampling with casual playouts"
        return f"{self.ALGORITHM}, trained for {self._weights.trained_for(self.rules)}"

    @property
    def is_trained(self) -> bool:
        return self.rules in self._weights.rules and not self._is_sampling

    def _sit_down(self) -> PlayOut:
        objective, effort = self.options["objective"], self.options["effort"]
        planner, scout = (
            Planner(self.rules, self._weights.for_kernels, objective, each) for each in (effort, 0)
        )
        recall = Recall(planner, scout)
        play_out = recall.play_out
        if self._is_sampling:
            play_out = Sampler(self.rules, _SAMPLES_AN_EFFORT * effort).play_out
        return with_second_chances(play_out, recall.play_again, recall.notebook, self.options)

    def _scales(self) -> Weigh:
        weights, objective = self._weights.for_kernels, self.options["objective"]
        return Appraiser(self.rules, weights, objective).luck_of_game
