"""Questions about many cards at once."""

from klondike_odds.engine.cards import CLUBS, SUIT_FIELD, SUITS
from klondike_odds.engine.jit import inline
from klondike_odds.engine.tables import OTHER_COLOR, OWN_SUIT, TWIN_SUIT, RuleTables

_CLUBS_AND_HEARTS = 0x5555555555555
_CLUBS_AND_DIAMONDS = 0x3333333333333


@inline
def and_higher_in_suit(cards: int) -> int:
    """These cards, and every higher one of their suits. Bits beyond the deck get set too."""
    cards |= cards << 4
    cards |= cards << 8
    cards |= cards << 16
    return cards | cards << 32


@inline
def lower_in_suit(card: int) -> int:
    return CLUBS << (card & SUIT_FIELD) & (1 << card) - 1


@inline
def _swap_neighbors(cards: int) -> int:
    """Clubs for diamonds, and hearts for spades."""
    return (cards & _CLUBS_AND_HEARTS) << 1 | cards >> 1 & _CLUBS_AND_HEARTS


@inline
def _swap_halves(cards: int) -> int:
    """Clubs for hearts, and diamonds for spades."""
    return (cards & _CLUBS_AND_DIAMONDS) << 2 | cards >> 2 & _CLUBS_AND_DIAMONDS


@inline
def in_other_suits(cards: int, change: int) -> int:
    """The set of ``card ^ change``, for a change of suit."""
    cards = _swap_neighbors(cards) if change & 1 else cards
    return _swap_halves(cards) if change & 2 else cards


@inline
def _in_matching_suits(rules: RuleTables, cards: int) -> int:
    """The same ranks, in every suit that the building rule pairs with theirs."""
    suits, halves = rules.suits_built, _swap_halves(cards)
    return (
        (cards if suits & OWN_SUIT else 0)
        | (_swap_neighbors(cards) | halves if suits & OTHER_COLOR else 0)
        | (_swap_neighbors(halves) if suits & TWIN_SUIT else 0)
    )


@inline
def hosts_of(rules: RuleTables, cards: int) -> int:
    """The cards on which one of these may be built."""
    matching = _in_matching_suits(rules, cards)
    return (matching << SUITS | matching >> SUITS * (rules.ranks - 1) & rules.wraps) & rules.deck


@inline
def taken_by(rules: RuleTables, hosts: int) -> int:
    """The cards that may be built on one of these."""
    matching = _in_matching_suits(rules, hosts)
    return matching >> SUITS | (matching & rules.wraps) << SUITS * (rules.ranks - 1)


@inline
def safe_cards(rules: RuleTables, next_up: int) -> int:
    """The cards that the tableau will never need.

    They are the largest set in which each card is up or next on every foundation of its suit, and
    which holds all that can be built on its cards and may still come to the tableau. With worrying
    back, it holds their suits' lower cards too. Follow any line, but send such a card up whenever
    the line moves it, and leave it there. No other card loses a host, and the foundations are never
    lower than in that line.
    """
    not_up = and_higher_in_suit(next_up) & rules.deck
    needed = not_up << SUITS & rules.deck
    while True:
        if rules.worry_back:
            more = (hosts_of(rules, needed) | needed << SUITS) & rules.deck
        else:
            more = hosts_of(rules, needed) & not_up
        if not more & ~needed:
            return rules.deck & ~needed
        needed |= more
