"""A relaxation without choices, which bounds how many cards can reach the foundations.

In it a host is never used up, and a card that leaves its place needs no other. So no move harms
another, and all are made at once until none is left. What stays put here stays put in the real
game too, and is covered for certain by whatever is dealt onto it.

With several decks the copies are counted. A card is a host if any copy of it is free. It goes up as
often as the card below it does, and as it has copies that are up or exposed. If that is more often
than at the start, or a copy may have come down, every exposed copy may be the one that goes.

A *wild* card, in a game of one deck, may lie in the place of any other wild one. So it is a host at
any time, goes up as soon as it is next, and leaves its place as soon as that shows.
"""

import numpy as np

from klondike_odds.engine.bits import BYTE, count, lowest
from klondike_odds.engine.board import Board, pile_at, top, under
from klondike_odds.engine.card_sets import and_higher_in_suit, taken_by
from klondike_odds.engine.cards import COPY, FLOOR, MOST_DECKS, card_of, has
from klondike_odds.engine.jit import inline, kernel
from klondike_odds.engine.legal import draw_in
from klondike_odds.engine.moves import FIRST_RESERVE, WASTE
from klondike_odds.engine.records import Array, Record, copy_bytes, field
from klondike_odds.engine.tables import TO_COLUMNS, RuleTables


class Relaxation(Record):
    few_strays: int  # given by the caller: with fewer cards left to move, all may be taken to go up
    # Card sets.
    wild: int  # given by the caller
    placed: int  # may have come to the tableau from elsewhere
    # Sets of pieces, as a card set for each copy.
    in_columns: Array[int] = field(MOST_DECKS)  # or yet to be dealt onto them
    carried: Array[int] = field(MOST_DECKS)  # moves along with the piece under it
    exposed: Array[int] = field(MOST_DECKS)  # may have nothing on it
    liftable: Array[int] = field(MOST_DECKS)  # may head a group that can move
    shown: Array[int] = field(MOST_DECKS)  # may have been exposed or liftable at some time
    gone: Array[int] = field(MOST_DECKS)  # may have left its place
    most_up: int  # how many cards may be on the foundations
    has_space: int
    runs_split: bool  # false if a carried piece can leave its host only by going up
    # The piles, onto which the stock is dealt. The waste is one too.
    under: Array[int] = field(MOST_DECKS * COPY, of=np.uint8)
    top: Array[int] = field(WASTE + 1, of=np.uint8)


@inline
def _copy(piece: int) -> int:
    return (piece & BYTE) // COPY


@inline
def _holds(pieces: Array[int], piece: int) -> bool:
    return has(pieces[_copy(piece)], piece)


@inline
def _put(pieces: Array[int], piece: int, is_in: bool) -> None:
    bit = 1 << card_of(piece)
    pieces[_copy(piece)] = pieces[_copy(piece)] & ~bit | bit * is_in


@inline
def _under(relaxed: Relaxation, piece: int) -> int:
    return int(np.int64(relaxed.under[piece & BYTE]))


@inline
def _expose(relaxed: Relaxation, piece: int, is_exposed: bool) -> None:
    """Uncover or cover a piece, and with it those beneath that can carry it along.

    Beneath a liftable piece that is done already, unless ``_cover`` has cut it off. It then stays
    exposed, so a card that is dealt onto its run leaves here too, and uncovers the rest.
    """
    _put(relaxed.exposed, piece, is_exposed)
    while _holds(relaxed.carried, piece) and not (is_exposed and _holds(relaxed.liftable, piece)):
        _put(relaxed.liftable, piece, is_exposed and relaxed.runs_split)
        piece = _under(relaxed, piece)
    _put(relaxed.liftable, piece, is_exposed)


@inline
def _expose_top(relaxed: Relaxation, pile: int) -> None:
    piece = int(np.int64(relaxed.top[pile]))
    if piece < FLOOR:
        _expose(relaxed, piece, True)
    elif pile < FIRST_RESERVE:
        relaxed.has_space = 1


@inline
def _raise_foundations(rules: RuleTables, board: Board, relaxed: Relaxation) -> tuple[int, int]:
    """The cards that may be up, and those of which an exposed copy may go up."""
    once, twice, thrice = board.up[0] | relaxed.wild, board.up[1], board.up[2]
    for copy in range(rules.decks):
        exposed = relaxed.exposed[copy]
        once, twice, thrice = once | exposed, twice | once & exposed, thrice | twice & exposed
    up = ~and_higher_in_suit(~once)
    relaxed.most_up, rising = count(up), up & ~board.up[0]
    if rules.decks > 1:
        twice, thrice = ~and_higher_in_suit(~twice), ~and_higher_in_suit(~thrice)
        relaxed.most_up += count(twice) + count(thrice)
        rising |= twice & ~board.up[1] | thrice & ~board.up[2]
        if rules.worry_back:  # One copy may come down, and another take its place.
            rising |= up & relaxed.placed
    return up, rising


@kernel
def _make_all_moves(rules: RuleTables, board: Board, relaxed: Relaxation) -> None:
    # No need to play it out if any card can go into a space that will not be dealt onto.
    frees_everything = rules.any_fills_space and rules.stock_goes != TO_COLUMNS
    has_moved = True
    while has_moved and not (relaxed.has_space and frees_everything):
        up, rising = _raise_foundations(rules, board, relaxed)
        hosts, coming, strays = relaxed.placed | relaxed.wild, up if rules.worry_back else 0, 0
        for copy in range(rules.decks):
            strays += count(board.in_play[copy] & ~board.placed[copy] & ~relaxed.gone[copy])
            hosts |= relaxed.exposed[copy] & relaxed.in_columns[copy]
            coming |= relaxed.exposed[copy] & ~relaxed.in_columns[copy]
        if strays < relaxed.few_strays or relaxed.most_up == rules.deck_size:
            break
        taken = taken_by(rules, hosts) | (rules.space_takes if relaxed.has_space else 0)
        has_moved = coming & taken & ~relaxed.placed != 0
        relaxed.placed |= coming & taken
        for copy in range(rules.decks):
            relaxed.shown[copy] |= relaxed.liftable[copy] | relaxed.exposed[copy]
            leaving = relaxed.exposed[copy] & (rising | relaxed.wild)
            leaving = (leaving | relaxed.liftable[copy] & taken) & ~relaxed.gone[copy]
            relaxed.gone[copy] |= leaving
            while leaving:
                piece, has_moved = COPY * copy + lowest(leaving), True
                leaving &= leaving - 1
                if _under(relaxed, piece) < FLOOR:
                    _expose(relaxed, _under(relaxed, piece), True)
                else:
                    relaxed.has_space |= _holds(relaxed.in_columns, piece)
    if has_moved:
        relaxed.most_up = rules.deck_size


@inline
def _cover(relaxed: Relaxation, pile: int) -> None:
    """Cut a pile down to the pieces that cannot have left, and put those out of reach."""
    piece = last = int(np.int64(relaxed.top[pile]))
    while piece < FLOOR:
        last = _under(relaxed, piece) if _holds(relaxed.gone, piece) else last
        piece = _under(relaxed, piece)
    relaxed.top[pile] = last
    if last < FLOOR:
        _expose(relaxed, last, False)


@kernel
def _turn_stock_once_through(rules: RuleTables, board: Board, relaxed: Relaxation) -> None:
    """Make all moves after each turn of a stock that will not come round again.

    If a card really lands on another than it does here, and is carried off with that one, then
    that one is a host for it, so it leaves here too.
    """
    first, draw = board.waste_size, draw_in(rules, board.redeals)
    while first < board.talon_size and relaxed.most_up < rules.deck_size:
        if rules.stock_goes == TO_COLUMNS:
            relaxed.has_space = 0
        for pile in range(rules.stock_goes, rules.stock_goes + rules.piles_dealt):
            end = min(first + draw, board.talon_size)
            _cover(relaxed, pile)
            for place in range(first, end):
                piece = board.talon[first + end - 1 - place if rules.reverse_draw else place]
                if pile < FIRST_RESERVE and has(rules.carries[card_of(relaxed.top[pile])], piece):
                    _put(relaxed.carried, piece, True)
                relaxed.under[piece], relaxed.top[pile] = relaxed.top[pile], piece
            _expose_top(relaxed, pile)
            first = end
        _make_all_moves(rules, board, relaxed)


@kernel
def _turn_stock_freely(rules: RuleTables, board: Board, relaxed: Relaxation) -> None:
    """Make all moves with the cards that any number of passes could show.

    A card also shows if the one after it leaves, since the talon is linked as one pile.
    """
    size, waste, draw = board.talon_size, board.waste_size, draw_in(rules, board.redeals)
    has_news = True
    while has_news and relaxed.most_up < rules.deck_size:
        undisturbed = waste if waste % draw else size
        for place in range(undisturbed - 1 if rules.reverse_draw else -1, -1, -1):
            undisturbed = place if _holds(relaxed.gone, board.talon[place]) else undisturbed
        gone_before, has_news = 0, False
        for place, piece in enumerate(board.talon[:size]):
            if board.redeals < rules.last_change:  # The draw will change, so any card may show.
                shows = True
            elif rules.reverse_draw:  # All but the inner cards of the groups that stay whole.
                shows = place >= undisturbed // draw * draw or not 0 < place % draw < draw - 1
            else:  # Each card taken from earlier in the talon shifts the later groups by one.
                ends_a_group_now = place + 1 >= waste and (place + 1 - waste) % draw == 0
                shows = ends_a_group_now or (place + 1) % draw <= gone_before
            gone_before += _holds(relaxed.gone, piece)
            if shows and not _holds(relaxed.exposed, piece):
                _expose(relaxed, piece, True)
                has_news = True
        if has_news:
            _make_all_moves(rules, board, relaxed)


@inline
def _read_piles(rules: RuleTables, board: Board, relaxed: Relaxation, waste: int) -> None:
    """Take the board's piles, with so many cards of the talon as the waste."""
    copy_bytes(relaxed.under, board.under, MOST_DECKS * COPY)
    copy_bytes(relaxed.top, board.top, WASTE)
    for copy in range(MOST_DECKS):
        relaxed.in_columns[copy], relaxed.carried[copy] = board.in_play[copy], board.carried[copy]
        relaxed.exposed[copy] = relaxed.liftable[copy] = 0
        relaxed.shown[copy] = relaxed.gone[copy] = 0
    relaxed.placed = relaxed.has_space = relaxed.most_up = 0
    # A piece need not really be carried if it is dealt, lies on a wild one, or ends a cut run.
    is_sure = rules.stock_goes != TO_COLUMNS and not (relaxed.wild or rules.runs_may_repeat)
    relaxed.runs_split = rules.runs_split or not is_sure
    below = FLOOR
    for piece in board.talon[: board.talon_size]:
        relaxed.under[piece], below = below, piece
        if rules.stock_goes != TO_COLUMNS:
            _put(relaxed.in_columns, piece, False)
    relaxed.top[WASTE] = board.talon[waste - 1] if waste else FLOOR
    for pile in range(FIRST_RESERVE, FIRST_RESERVE + rules.reserves):
        piece = top(board, pile)
        while piece < FLOOR:
            _put(relaxed.in_columns, piece, False)
            piece = under(board, piece)


@kernel
def foundation_bound(
    rules: RuleTables, board: Board, relaxed: Relaxation, deals_first: bool
) -> int:
    """No line puts more cards than this on the foundations. ``relaxed`` then says why.

    With ``deals_first``, that is said only of the lines that begin with a deal onto the piles.
    """
    comes_round = board.redeals + 1 < rules.passes
    _read_piles(rules, board, relaxed, board.talon_size if comes_round else board.waste_size)
    for index in range(rules.columns + rules.reserves):
        _expose_top(relaxed, pile_at(rules, index))
    _expose_top(relaxed, WASTE)
    if not deals_first:
        _make_all_moves(rules, board, relaxed)
    if comes_round:
        _turn_stock_freely(rules, board, relaxed)
    else:
        _turn_stock_once_through(rules, board, relaxed)
    return relaxed.most_up
