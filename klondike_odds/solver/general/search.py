"""The general search as the solver uses it."""

from typing import NamedTuple

import numpy as np

from klondike_odds.engine.arrays import CardArray, Ints
from klondike_odds.engine.jit import kernel
from klondike_odds.engine.layout import decode, lay_out, set_position
from klondike_odds.engine.legal import MOST_LIFTS
from klondike_odds.engine.play import play_and_write
from klondike_odds.engine.records import copy_record
from klondike_odds.engine.tables import RuleTables, tables_of
from klondike_odds.game.moves import Move
from klondike_odds.game.outcome import LOST, OUTCOMES, UNKNOWN, WON
from klondike_odds.game.position import Position
from klondike_odds.game.rules import Rules
from klondike_odds.solver.fast.search import takes_position
from klondike_odds.solver.general.attempts import Plan, family_of, new_plan, search
from klondike_odds.solver.general.best_first import Workspace
from klondike_odds.solver.general.floating import Floating, new_floating
from klondike_odds.solver.general.guide import Guide, new_guide
from klondike_odds.solver.general.steps import LONGEST_STEP, take_step
from klondike_odds.solver.general.store import NONE, Store, new_store
from klondike_odds.solver.verdict import (
    GENERAL_SEARCH,
    NO_LINE,
    NO_STAGE,
    STAGES,
    Solution,
    Verdicts,
)

SIDE_TABLE_MB = 64
"""For a search that runs beside the solver's, in the memory that is left to the interpreter."""
_GUIDE_SHARE = 0.1
"""The share of the memory that is the guide's, where there is one."""
_SHORT_TABLE_SHARE, _LONG_TABLE_SHARE = 0.2, 0.85
"""The transposition table's share of each store."""
_FEW_STRAYS = 4
"""A relaxation that has moved all but fewer cards than this hardly ever fails to win, unless no
space may be filled."""


class Reach(NamedTuple):
    """How far a search got, one element a deal."""

    foundation_cards: Ints
    nodes: Ints
    is_complete: Ints
    """Whether it reached its goal or proved that nothing better exists."""


@kernel
def _search_all(
    rules: RuleTables,
    short: Store,
    long: Store,
    work: Workspace,
    guide: Guide | None,
    floating: Floating | None,
    plan: Plan,
    deals: CardArray,
    reach: Reach,
    stop: Ints,
) -> tuple[int, bool]:
    """Search each deal, or with no deals the position in ``work.start``.

    Returns how many were finished, and whether the long search finished the last.
    """
    beat, by_long = work.beat, False
    for row in range(len(reach.nodes)):
        if len(deals):
            lay_out(rules, work.start.board, deals[row])
        work.beat = beat
        is_complete, by_long = search(rules, short, long, work, guide, floating, plan, stop)
        if stop[0]:
            return row, False
        reach.foundation_cards[row], reach.nodes[row] = work.beat, work.nodes
        reach.is_complete[row] = is_complete
    return len(reach.nodes), by_long


@kernel
def _play_steps(rules: RuleTables, work: Workspace, steps: Ints, line: Ints) -> bool:
    """Play the steps on the start's board and write their moves. Returns whether they win."""
    copy_record(work.child, work.start)
    for step in steps:
        take_step(rules, work.child, step, work.moves)
        for choice in work.moves[1 : work.moves[0] + 1]:
            play_and_write(rules, work.start.board, choice, line)
    return work.start.board.foundation_cards == rules.deck_size


class GeneralSearch:
    """A ``Search`` for any rules. It gives up after meeting ``max_nodes`` positions."""

    def __init__(
        self,
        rules: Rules,
        max_nodes: int,
        table_mb: float,
        *,
        guided: bool = True,
        floats: bool = True,
        bounded: bool = True,
        lets_cards_wait: bool = True,
    ) -> None:
        self._rules, self._tables = rules, tables_of(rules)
        self.plan = new_plan(rules)
        self._guide = new_guide(rules, max_nodes, table_mb * _GUIDE_SHARE) if guided else None
        self.floating = new_floating(rules) if floats else None
        room = table_mb * 1e6 * (1 - _GUIDE_SHARE if self._guide else 1) - Workspace.dtype.itemsize
        room -= Floating.dtype.itemsize * (self.floating is not None)
        family = family_of(rules)
        self._short = new_store(
            self._tables, max_nodes, room * family.short_share, _SHORT_TABLE_SHARE, family.counters
        )
        self._long = new_store(
            self._tables, max_nodes, room * (1 - family.short_share), _LONG_TABLE_SHARE
        )
        self._work = Workspace.new()
        self._work.max_nodes = max_nodes
        self._work.is_bounded, self._work.lets_cards_wait = bounded, lets_cards_wait

    def solve(self, position: Position, stop: Ints) -> Solution:
        """Decide one position as won, lost or unknown."""
        guide = self._guide if takes_position(position) else None
        reach, moves = self.search_position(position, self._rules.deck_size - 1, stop, guide)
        (outcome,), (stage,), (nodes,) = self._verdicts(reach)
        return Solution(
            outcome=OUTCOMES[outcome], moves=moves, stage=STAGES[stage], nodes=int(nodes)
        )

    def classify(self, deals: CardArray, verdicts: Verdicts, stop: Ints) -> int:
        cards, rows = (
            self._rules.deck_size,
            np.flatnonzero(verdicts.outcome[: len(deals)] == UNKNOWN),
        )
        reach, done, _ = self._search(deals[rows], len(rows), cards - 1, cards, stop, self._guide)
        for column, values in zip(verdicts, self._verdicts(reach), strict=True):
            column[rows] = values
        return int(rows[done]) if done < len(rows) else len(deals)

    def reach(self, deals: CardArray, goal: int, stop: Ints) -> Reach:
        """The most foundation cards found in each deal by a search that ends at ``goal``."""
        return self._search(deals, len(deals), 0, goal, stop)[0]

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
        self._work.beat, self._work.goal = beat, goal
        may_stop_early = beat + 1 == self._rules.deck_size and self._rules.spaces != "none"
        self._work.relaxed.few_strays = _FEW_STRAYS * may_stop_early
        self.plan.only_proofs = beat < goal - 1
        deals = np.require(deals, np.int8, ["C", "W"])
        memory = self._tables, self._short, self._long, self._work, guide, self.floating
        finished, by_long = _search_all(*memory, self.plan, deals, reach, stop)
        return reach, finished, self._long if by_long else self._short

    def search_position(
        self, position: Position, beat: int, stop: Ints, guide: Guide | None = None
    ) -> tuple[Reach, tuple[Move, ...]]:
        """Search for more than ``beat`` cards up. A win comes with its line."""
        set_position(self._tables, self._work.start.board, position)
        cards = self._rules.deck_size
        reach, _, store = self._search(np.zeros((0, cards), np.int8), 1, beat, cards, stop, guide)
        if reach.foundation_cards[0] < cards:
            return reach, ()
        return reach, self._winning_line(store, position)

    def _winning_line(self, store: Store, position: Position) -> tuple[Move, ...]:
        """The moves that lead from the start to the store's last node, which has won."""
        steps, parents, path = store.nodes["step"], store.nodes["parent"], []
        index = store.progress.last_node
        while parents[index] != NONE:
            path.append(steps[index])
            index = parents[index]
        line = np.zeros(len(path) * (2 * MOST_LIFTS + LONGEST_STEP), np.int64)
        if not _play_steps(self._tables, self._work, np.array(path[::-1], np.int64), line):
            raise RuntimeError(NO_LINE)
        return decode(line[1 : line[0] + 1], position.base_rank, self._rules.ranks)

    def _verdicts(self, reach: Reach) -> Verdicts:
        decided = np.where(reach.foundation_cards == self._rules.deck_size, WON, LOST)
        return Verdicts(
            np.where(reach.is_complete, decided, UNKNOWN),
            np.where(reach.is_complete, GENERAL_SEARCH, NO_STAGE),
            reach.nodes,
        )
