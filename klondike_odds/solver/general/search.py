"""The general search as the solver uses it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from klondike_odds.engine.arrays import CardArray, Ints
from klondike_odds.engine.board import Board, clear, lay_out, new_boards, set_position
from klondike_odds.engine.cards import SUITS
from klondike_odds.engine.jit import kernel
from klondike_odds.engine.rule_keys import EVERY_VALUE, Handled, require_handled
from klondike_odds.game.cards import Card
from klondike_odds.game.moves import Move
from klondike_odds.game.outcome import LOST, OUTCOMES, UNKNOWN, WON
from klondike_odds.game.position import Cards, Position
from klondike_odds.game.rules import Rules
from klondike_odds.solver.fast.search import takes_position
from klondike_odds.solver.general.attempts import Plan, family_of, new_plan, search
from klondike_odds.solver.general.best_first import WORKSPACE, Workspace
from klondike_odds.solver.general.guide import Guide, new_guide
from klondike_odds.solver.general.line import winning_line
from klondike_odds.solver.general.store import Store, new_store
from klondike_odds.solver.verdict import GENERAL_SEARCH, NO_STAGE, STAGES, Solution, Verdicts

HANDLED: Handled = {
    "draw": EVERY_VALUE,
    "passes": EVERY_VALUE,
    "reverse_draw": EVERY_VALUE,
    "worry_back": EVERY_VALUE,
    "build": ("alternate-color", "same-color", "same-suit", "any-but-own", "any"),
    "groups": ("partial", "whole", "same-suit"),
    "spaces": ("kings", "any", "none"),
    "decks": EVERY_VALUE,
    "ranks": EVERY_VALUE,
    "columns": EVERY_VALUE,
    "face_up": EVERY_VALUE,
    "stock": ("waste", "columns", "reserves"),
    "reserves": EVERY_VALUE,
    "base": ("ace", "dealt"),
    "deal_when": ("any-time", "standstill"),
}
"""The rules for which the steps, the keys and the relaxation are argued."""

SIDE_TABLE_MB = 64
"""For a search that runs beside the solver's, in the memory that is left to the interpreter."""
_GUIDE_SHARE = 0.1
"""The share of the memory that is the guide's, where there is one."""
_SHORT_SHARE = 0.25
"""The share of the rest that is the short searches'."""
_SHORT_TABLE_SHARE, _LONG_TABLE_SHARE = 0.2, 0.85
"""The transposition table's share of each store."""


class Reach(NamedTuple):
    """How far a search got, one element a deal."""

    foundation_cards: Ints
    nodes: Ints
    is_complete: Ints
    """Whether it reached its goal or proved that nothing better exists."""


@kernel
def _search_all(
    start: Board,
    board: Board,
    short: Store,
    long: Store,
    work: Workspace,
    guide: Guide | None,
    plan: Plan,
    deals: CardArray,
    reach: Reach,
    stop: Ints,
) -> tuple[int, bool]:
    """Search each deal, or with no deals the position on ``start``.

    Returns how many were finished, and whether the long search finished the last.
    """
    beat, by_long = work.beat, False
    for row in range(len(reach.nodes)):
        if len(deals):
            lay_out(start, deals[row])
        work.beat = beat
        is_complete, by_long = search(start, board, short, long, work, guide, plan, stop)
        if stop[0]:
            return row, False
        reach.foundation_cards[row], reach.nodes[row] = work.beat, work.nodes
        reach.is_complete[row] = is_complete
    return len(reach.nodes), by_long


class GeneralSearch:
    """A ``Search`` for any rules. It gives up after meeting ``max_nodes`` positions."""

    def __init__(self, rules: Rules, max_nodes: int, table_mb: float, guided: bool = True) -> None:
        require_handled(HANDLED, rules, "the general search")
        self._rules = rules
        self.plan = new_plan(rules)
        self._start, self._board = new_boards(rules, 2)
        clear(self._board, 1)
        self._guide = new_guide(rules, max_nodes, table_mb * _GUIDE_SHARE) if guided else None
        room = table_mb * 1e6 * (1 - _GUIDE_SHARE if self._guide else 1) - WORKSPACE.itemsize
        counters = family_of(rules).counters
        self._short = new_store(max_nodes, room * _SHORT_SHARE, _SHORT_TABLE_SHARE, counters)
        self._long = new_store(max_nodes, room * (1 - _SHORT_SHARE), _LONG_TABLE_SHARE)
        self._work = np.zeros(1, WORKSPACE)[0]
        self._work["max_nodes"] = max_nodes

    def solve(self, position: Position, stop: Ints) -> Solution:
        """Decide one position as won, lost or unknown."""
        guide = self._guide if takes_position(position) else None
        reach, moves = self._search_position(position, self._rules.deck_size - 1, stop, guide)
        (outcome,), (stage,), (nodes,) = self._verdicts(reach)
        return Solution(
            outcome=OUTCOMES[outcome], moves=moves, stage=STAGES[stage], nodes=int(nodes)
        )

    def classify(self, deals: CardArray, verdicts: Verdicts, stop: Ints) -> int:
        """Decide deals in order, as ``solve`` would. Returns how many were finished."""
        cards = self._rules.deck_size
        reach, finished, _ = self._search(
            self._renamed(deals), len(deals), cards - 1, cards, stop, self._guide
        )
        for column, values in zip(verdicts, self._verdicts(reach), strict=True):
            column[:] = values
        return finished

    def reach(self, deals: CardArray, goal: int, stop: Ints) -> Reach:
        """The most foundation cards found in each deal by a search that ends at ``goal``."""
        return self._search(self._renamed(deals), len(deals), 0, goal, stop)[0]

    def line_to_ceiling(self, position: Position, stop: Ints) -> tuple[Move, ...]:
        """The moves with which ``reach`` wins from this position, or none if it does not."""
        return self._search_position(position, 0, stop)[1]

    def _renamed(self, deals: CardArray) -> CardArray:
        """The same deals with aces as their base."""
        if self._rules.base == "dealt":
            bases = deals[:, [sum(self._rules.columns)]] // SUITS * SUITS
            deals = (deals - bases) % (SUITS * self._rules.ranks)
        return np.require(deals, np.int8, ["C", "W"])

    def _search(
        self,
        deals: CardArray,
        rows: int,
        beat: int,
        goal: int,
        stop: Ints,
        guide: Guide | None = None,
    ) -> tuple[Reach, int, Store]:
        """The results, how many are finished, and the store that finished the last."""
        reach = Reach(np.zeros(rows, np.int64), np.zeros(rows, np.int64), np.zeros(rows, bool))
        self._work["beat"], self._work["goal"] = beat, goal
        self.plan["only_proofs"] = beat < goal - 1
        memory = self._start, self._board, self._short, self._long, self._work, guide
        finished, by_long = _search_all(*memory, self.plan, deals, reach, stop)
        return reach, finished, self._long if by_long else self._short

    def _search_position(
        self, position: Position, beat: int, stop: Ints, guide: Guide | None = None
    ) -> tuple[Reach, tuple[Move, ...]]:
        set_position(self._start, _with_aces_as_base(position))
        cards = self._rules.deck_size
        reach, _, store = self._search(np.zeros((0, cards), np.int8), 1, beat, cards, stop, guide)
        if reach.foundation_cards[0] < cards:
            return reach, ()
        return reach, tuple(
            move
            if move.card is None
            else move._replace(card=position.foundation_card(move.card.suit, move.card.rank - 1))
            for move in winning_line(self._start, self._board, store, self._work)
        )

    def _verdicts(self, reach: Reach) -> Verdicts:
        decided = np.where(reach.foundation_cards == self._rules.deck_size, WON, LOST)
        return Verdicts(
            np.where(reach.is_complete, decided, UNKNOWN),
            np.where(reach.is_complete, GENERAL_SEARCH, NO_STAGE),
            reach.nodes,
        )


def _with_aces_as_base(position: Position) -> Position:
    """The same game with its ranks renamed, so that no rank wraps around."""
    if position.base_rank == 1:
        return position

    def renamed(cards: Cards) -> Cards:
        return tuple(Card(SUITS * position.level(card) + card.suit) for card in cards)

    return replace(
        position,
        columns=tuple(map(renamed, position.columns)),
        reserves=tuple(map(renamed, position.reserves)),
        stock=renamed(position.stock),
        waste=renamed(position.waste),
        base_rank=1,
    )
