import itertools

import pytest

from klondike_odds.engine.arrays import stop_flag
from klondike_odds.engine.shuffle import seeded_deals
from klondike_odds.formats.rules import parse_rules
from klondike_odds.game.outcome import LOST, WON
from klondike_odds.solver.general.floating import new_floating
from klondike_odds.solver.general.search import GeneralSearch
from klondike_odds.solver.verdict import Verdicts

GAMES = [
    "whitehead:ranks=7,columns=5/6/7",
    "king-albert:ranks=7,columns=4/5/6/6,reserves=3",
    "somerset:ranks=6,columns=4/5/5/5/5",
    "one-pass:ranks=7,columns=3/4/5/6,groups=whole",
    "klondike:passes=1,ranks=6,columns=2/3/4/4,spaces=none",
    "klondike:stock=reserves,reserves=3,draw=1,passes=1,ranks=7,columns=4/5/6",
]


def verdicts_of(rules, deals, floats):
    search, verdicts = GeneralSearch(rules, 10**6, 64, floats=floats), Verdicts.blank(len(deals))
    if floats:
        search.floating.easy = 0
    assert search.classify(deals, verdicts, stop_flag()) == len(deals)
    return verdicts


@pytest.mark.parametrize(("text", "worry_back"), [*itertools.product(GAMES, ["true", "false"])])
def test_the_floating_game_saves_work_and_changes_no_verdict(text, worry_back):
    rules = parse_rules(f"{text},worry-back={worry_back}")
    deals = seeded_deals(3, range(300), rules)
    on, off = (verdicts_of(rules, deals, floats) for floats in (True, False))
    assert on.outcome.tolist() == off.outcome.tolist()
    assert set(on.outcome) == {WON, LOST}
    assert on.nodes[on.outcome == LOST].sum() < off.nodes[off.outcome == LOST].sum()


@pytest.mark.parametrize(
    "text",
    [
        "vegas",
        "easthaven",
        "one-pass:decks=2",
        "one-pass:wrap=true",
        "one-pass:build=any-but-own",
        "klondike:passes=1,reverse-draw=true",
    ],
)
def test_rules_that_its_argument_does_not_cover_have_none(text):
    assert new_floating(parse_rules(text)) is None
