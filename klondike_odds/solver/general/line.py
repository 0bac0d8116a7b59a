"""Turning the steps of a win into ordinary moves, by playing them on a board."""

import numpy as np

from klondike_odds.engine.arrays import Ints
from klondike_odds.engine.board import Board
from klondike_odds.engine.board_moves import MOST_REACHABLE, play, turning_move
from klondike_odds.engine.jit import kernel
from klondike_odds.engine.moves import DRAW, FOUNDATION, decode, pack, unpack
from klondike_odds.game.moves import Move
from klondike_odds.solver.general.best_first import Workspace
from klondike_odds.solver.general.node import card_of
from klondike_odds.solver.general.steps import LONGEST_STEP, TURNS_SHIFT, take_step
from klondike_odds.solver.general.store import NONE, Store


@kernel
def _play_steps(start: Board, board: Board, work: Workspace, steps: Ints, line: Ints) -> int:
    """Play the steps on ``start``, write their moves to ``line``, and return how many there are."""
    work.child = work.start
    length = 0
    for step in steps:
        take_step(board, work.child, step, work.moves)
        turns = 1 if step == DRAW else step >> TURNS_SHIFT
        for index in range(turns + work.moves[0]):
            if index < turns:
                move = turning_move(start)
            else:
                piece, source, target = unpack(work.moves[1 + index - turns])
                move = pack(card_of(piece), min(source, FOUNDATION), target)
            play(start, move)
            line[length] = move
            length += 1
    return length


def winning_line(start: Board, board: Board, store: Store, work: Workspace) -> tuple[Move, ...]:
    """The moves that lead from ``start`` to the store's last node, which has won."""
    steps, parents, path = store.nodes["step"], store.nodes["parent"], []
    index = store.progress["last_node"]
    while parents[index] != NONE:
        path.append(steps[index])
        index = parents[index]
    line = np.empty(len(path) * (2 * MOST_REACHABLE + LONGEST_STEP), np.int64)
    length = _play_steps(start, board, work, np.array(path[::-1], np.int64), line)
    if start["foundation_cards"] != start["deck_size"]:
        raise RuntimeError(
            "the general search found a win that cannot be played out. This is a fault in "
            "klondike-odds: please report it, with the rules and the deal"
        )
    return decode(line[:length])
