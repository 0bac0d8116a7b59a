"""Sets of cards as 64-bit masks, laid out so that questions about all cards are a few shifts.

A card's *twin* has the same rank and color, and the two form a *class*. A *host* is a card that
another can be built on. The classes form two *chains*, in which each class hosts the one before:
black ace, red two, black three, ... and red ace, black two, red three, ...

A mask has four lanes of 16 bits, with the rank (ace = 0) as the bit within a lane. The low half
has a lane for each chain, and the high half holds the twins. So a card's hosts are one bit up,
and a *class set*, with a bit for each class, fits the low half.
"""

import numpy as np

from klondike_odds.engine.bits import WORD_BITS, count
from klondike_odds.engine.cards import DISTINCT_CARDS, RANKS, SUITS, card_set_text
from klondike_odds.engine.jit import inline
from klondike_odds.game.cards import Card

ACES = 0x0001_0001_0001_0001
CARDS = ((1 << RANKS) - 1) * ACES
_LANE_BITS, TWIN_SHIFT = 16, 32
_LANE = (1 << _LANE_BITS) - 1
CLASSES = (1 << TWIN_SHIFT) - 1
_HEIGHT_BITS = 4
HEIGHTS_BITS = SUITS * _HEIGHT_BITS
_UP_TO_TWOS, _UP_TO_THREES = 0b11 * ACES, 0b111 * ACES
_BEYOND_KINGS = ACES << RANKS
_ODD_RANKS_OF_FIRST_CHAIN = 0x0000_2AAA_0000_2AAA

_SUIT_LANES = (0, 1, 3, 2)  # clubs and spades are twins, and so are diamonds and hearts
BIT_OF = np.array(
    [
        _LANE_BITS * (_SUIT_LANES[suit] ^ rank % 2) + rank
        for rank in range(RANKS)
        for suit in range(SUITS)
    ]
)
"""The bit of each ``Card`` number."""
CARD_OF = np.zeros(WORD_BITS, np.int64)
CARD_OF[BIT_OF] = range(DISTINCT_CARDS)


def mask(cards: str) -> int:
    """The mask of some cards, such as ``"AC TH"``."""
    return sum(1 << int(BIT_OF[Card.parse(card)]) for card in cards.split())


def text(cards: int) -> str:
    """A mask for reading: the reverse of ``mask``."""
    return card_set_text(
        sum((int(cards) >> int(bit) & 1) << card for card, bit in enumerate(BIT_OF))
    )


@inline
def rank_of(card: int) -> int:
    """The rank of the card at this bit, from 0 for an ace."""
    return card & _LANE_BITS - 1


@inline
def either(cards: int) -> int:
    """The classes with at least one card in the set.

    >>> text(members(either(mask("5S 9D 9H"))))
    '5C 5S 9D 9H'
    """
    return (cards | cards >> TWIN_SHIFT) & CLASSES


@inline
def both(cards: int) -> int:
    """The classes with both cards in the set.

    >>> text(members(both(mask("5S 9D 9H"))))
    '9D 9H'
    """
    return cards & cards >> TWIN_SHIFT


@inline
def members(classes: int) -> int:
    """The cards of these classes."""
    return classes | classes << TWIN_SHIFT


@inline
def twins(cards: int) -> int:
    """For each card, the other of its rank and color.

    >>> text(twins(mask("5S 9D")))
    '5C 9H'
    """
    return cards >> TWIN_SHIFT | (cards & CLASSES) << TWIN_SHIFT


@inline
def climb(starts: int, passable: int) -> int:
    """The starting classes, and those reached from them up a chain through passable ones.

    The carry of an addition does the walking.

    >>> text(climb(either(mask("3C")), either(mask("4D 5C 7C"))))
    '3C 4D 5C'
    """
    path = starts | passable
    return ((path + starts) ^ path) & path | starts


@inline
def _by_suit(cards: int) -> int:
    """Swap between a lane for each chain and a lane for each suit, in either direction."""
    differing = (cards ^ cards >> _LANE_BITS) & _ODD_RANKS_OF_FIRST_CHAIN
    return cards ^ differing ^ differing << _LANE_BITS


@inline
def higher_in_suit(cards: int) -> int:
    """Every card that has a lower card of its suit in the set.

    >>> text(higher_in_suit(mask("JH QC")))
    'QH KC KH'
    """
    suits = _by_suit(cards) | _BEYOND_KINGS
    return _by_suit(~(suits ^ (suits - ACES)) & CARDS)


@inline
def one_lower(cards: int) -> int:
    """For each card, the one before it in its suit.

    >>> text(one_lower(mask("AC JH")))
    'TH'
    """
    return _by_suit(_by_suit(cards) >> 1 & CARDS)


@inline
def next_up(up: int) -> int:
    """The cards that the foundations take, when they hold ``up``.

    >>> text(next_up(mask("AC 2C AH")))
    'AD AS 2H 3C'
    """
    return _by_suit(_by_suit(up) + ACES & CARDS)


@inline
def foundation_tops(up: int) -> int:
    """The cards that show on the foundations.

    >>> text(foundation_tops(mask("AC 2C AH")))
    'AH 2C'
    """
    return up & ~one_lower(up)


@inline
def foundation_heights(up: int) -> int:
    """The four heights, in four bits each."""
    suits = _by_suit(up)
    heights = 0
    for lane in range(SUITS):
        heights = heights << _HEIGHT_BITS | count(suits >> _LANE_BITS * lane & _LANE)
    return heights


@inline
def safe_cards(not_up: int, may_return: bool) -> int:
    """The cards that no tableau needs, with the foundations as high as ``not_up`` lets them be.

    Such a card is on its foundation or next, the other color is at most two ranks behind it, and
    its twin's suit at most three. If no card may return, the other color one rank behind will do.

    >>> text(safe_cards(CARDS & ~mask("AC AD AH 2C"), True))
    'AC AD AH AS 2C 2D 2H 3C'
    """
    missing = _by_suit(not_up) | _BEYOND_KINGS
    up = (missing - ACES) & ~missing
    colors = both(up)
    other_color = members((colors >> _LANE_BITS | colors << _LANE_BITS) & CLASSES)
    safe = (other_color << 2 | _UP_TO_TWOS) & (twins(up) << 3 | _UP_TO_THREES)
    if not may_return:
        safe |= other_color << 1
    return _by_suit(safe & (up << 1 | ACES) & CARDS)
