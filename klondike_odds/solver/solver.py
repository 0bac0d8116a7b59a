"""The solver's front door, and the one place where the rules choose the search."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from klondike_odds.engine.arrays import CardArray, Ints, stop_flag
from klondike_odds.formats.layout import deal_of
from klondike_odds.game.checks import whole_number
from klondike_odds.game.errors import InputError
from klondike_odds.game.outcome import LOST, UNPLAYABLE, Outcome
from klondike_odds.game.position import Position
from klondike_odds.game.rules import Rules
from klondike_odds.solver.fast.search import FastSearch, relaxed_rules, takes_position, takes_rules
from klondike_odds.solver.unplayable import unplayable_mask
from klondike_odds.solver.verdict import (
    DEFAULT_MEMORY_MB,
    INTERPRETER_MB,
    LEAST_MEMORY_MB,
    LOOSER_GAME,
    NO_MOVE,
    STAGES,
    Search,
    Solution,
    Verdicts,
)

_FAST_MAX_NODES, _GENERAL_MAX_NODES, _DECKS_MAX_NODES = 100_000_000, 10_000_000, 3_000_000
"""The default budgets. With several decks a node costs more, and more nodes decide few deals."""
_RELAXED_LEAST_MB, _RELAXED_SHARE = 10, 0.15
"""The looser game's table: this many MB, and this share of the rest."""
_RELAXED_LEAST_NODES = 100_000
_MOST_NODES = 2**60
_MOST_MEMORY_MB = 2**24


class Solver:
    """Decides the deals of one rule set. Each thread needs its own."""

    def __init__(
        self, rules: Rules, *, max_nodes: int | None = None, memory_mb: int = DEFAULT_MEMORY_MB
    ) -> None:
        if max_nodes is None:
            general = _GENERAL_MAX_NODES if rules.decks == 1 else _DECKS_MAX_NODES
            max_nodes = _FAST_MAX_NODES if takes_rules(rules) else general
        self.rules = rules
        self.max_nodes = whole_number("max_nodes", max_nodes, 1, _MOST_NODES)
        self._memory_mb = whole_number("memory_mb", memory_mb, LEAST_MEMORY_MB, _MOST_MEMORY_MB)
        room = self._memory_mb - INTERPRETER_MB - _RELAXED_LEAST_MB
        lent = int(room * _RELAXED_SHARE) if relaxed_rules(rules) else 0
        self._table_mb, self._relaxed_mb = room - lent, _RELAXED_LEAST_MB + lent

    def solve(self, position: Position, stop: Ints | None = None) -> Solution:
        """The verdict on a position, with a winning line if there is one."""
        stop = stop_flag() if stop is None else stop
        if _is_unplayable(position):
            return Solution(outcome=Outcome.UNPLAYABLE, stage=STAGES[NO_MOVE])
        if not takes_position(position):
            return self._general.solve(position, stop)
        if self._relaxed:
            proof = self._relaxed.solve(position, stop)
            if proof.outcome == Outcome.LOST:
                return Solution(outcome=Outcome.LOST, stage=STAGES[LOOSER_GAME], nodes=proof.nodes)
        return self._search.solve(position, stop)

    def classify(self, deals: CardArray, stop: Ints | None = None) -> Verdicts:
        """The verdicts on deals, or on the first few if ``stop`` is set meanwhile."""
        stop = stop_flag() if stop is None else stop
        verdicts, finished = Verdicts.blank(len(deals)), len(deals)
        is_unplayable = unplayable_mask(deals, self.rules)
        verdicts.outcome[is_unplayable], verdicts.stage[is_unplayable] = UNPLAYABLE, NO_MOVE
        deals = np.require(deals, np.int8, ["C", "W"])
        if self._relaxed:
            looser = Verdicts(*map(np.copy, verdicts))
            finished = self._relaxed.classify(deals, looser, stop)
            is_lost = looser.outcome == LOST
            verdicts.outcome[is_lost], verdicts.stage[is_lost] = LOST, LOOSER_GAME
            verdicts.nodes[is_lost] = looser.nodes[is_lost]
        finished = self._search.classify(deals[:finished], verdicts, stop)
        return verdicts if finished == len(deals) else Verdicts(*(c[:finished] for c in verdicts))

    @cached_property
    def _search(self) -> Search:
        if takes_rules(self.rules):
            return self._allocated(FastSearch, self.rules, self.max_nodes, self._table_mb)
        return self._general

    @cached_property
    def _general(self) -> Search:
        from klondike_odds.solver.general.search import GeneralSearch

        return self._allocated(GeneralSearch, self.rules, self.max_nodes, self._table_mb)

    @cached_property
    def _relaxed(self) -> Search | None:
        """The fast search of a game that allows all that this one does: a loss there is a proof."""
        rules = relaxed_rules(self.rules)
        if rules is None:
            return None
        nodes = max(self.max_nodes, _RELAXED_LEAST_NODES)
        return self._allocated(FastSearch, rules, nodes, self._relaxed_mb)

    def _allocated(
        self, search: Callable[[Rules, int, int], Search], rules: Rules, nodes: int, mb: int
    ) -> Search:
        try:
            return search(rules, nodes, mb)
        except MemoryError:
            raise InputError(
                f"this machine cannot set aside {self._memory_mb:,} MB for a search of "
                f"{self.max_nodes:,} nodes: give a smaller --memory"
            ) from None


def _is_unplayable(position: Position) -> bool:
    """Whether this is the start of a deal, and the stock can only ever be turned."""
    deal = deal_of(position)
    if deal is None:
        return False
    return bool(unplayable_mask(np.array([deal.cards], np.int8), position.rules)[0])
