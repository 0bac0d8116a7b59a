import threading
import tracemalloc

import numpy as np
import pytest

from klondike_odds.engine.arrays import stop_flag
from klondike_odds.engine.shuffle import seeded_deals
from klondike_odds.formats.rules import parse_rules
from klondike_odds.game.deal import Deal
from klondike_odds.game.outcome import LOST, OUTCOMES, WON, Outcome
from klondike_odds.game.position import Position
from klondike_odds.game.rules import PRESETS
from klondike_odds.solver.general.search import GeneralSearch
from klondike_odds.solver.solver import Solver
from klondike_odds.solver.verdict import Verdicts
from tests.reference import is_winnable, reduced, rows_of, start_of

# Draw-three Klondike, lost, with far too many positions for this search.
ENDLESS = (
    "KDJS7S4HJH2SJC5HQCAH4C6H4D3DTH9C4S9HAC2HAD6S6C7CTC9DTD2C8S3S8C5CQDAS6DQH2DKHJDKS8D5S7D3HTSQS"
    "7H8H5D9S3CKC"
)


def solve(position, max_nodes=100_000):
    """The general search's solution, with its line replayed."""
    solution = GeneralSearch(position.rules, max_nodes, 64).solve(position, stop_flag())
    assert position.play_all(solution.moves).is_won == (solution.outcome == Outcome.WON)
    return solution


def start_of_row(row):
    rules = parse_rules(row["rules"])
    return Position.start(Deal.parse(row["deal"], rules), rules)


def classify(rules, deals, max_nodes, **switches):
    verdicts = Verdicts.blank(len(deals))
    search = GeneralSearch(rules, max_nodes, 128, **switches)
    assert search.classify(deals, verdicts, stop_flag()) == len(deals)
    return verdicts


@pytest.mark.parametrize("name", PRESETS)
def test_presets_agree_with_the_unpruned_search_on_reduced_decks(name):
    rules = reduced(PRESETS[name], ranks=5 - PRESETS[name].decks)
    outcomes = []
    for index in range(12):
        start = start_of(rules, index)
        outcomes.append(solve(start).outcome)
        # A win has been replayed, which the unpruned search could only confirm.
        assert outcomes[-1] == Outcome.WON or is_winnable(start) is False
    assert set(outcomes) == {Outcome.WON, Outcome.LOST}


def test_verdicts_of_an_independent_solver():
    for row in rows_of("variant-verdicts.csv"):
        assert solve(start_of_row(row), 1_000_000).outcome == row["verdict"], row


def test_deals_that_other_solvers_got_wrong():
    for row in rows_of("reported-deals.csv"):
        is_hard = row["deal"] == ENDLESS
        outcome = solve(start_of_row(row), 20_000).outcome
        assert outcome == row["verdict"] or (is_hard and outcome == Outcome.UNKNOWN), row


@pytest.mark.slow
@pytest.mark.parametrize(
    "text", ["klondike", "vegas:draw=5", "klondike:passes=1", "klondike:draw=4,spaces=any"]
)
def test_full_decks_agree_with_the_fast_search(text):
    rules = parse_rules(text)
    deals = seeded_deals(2, range(200), rules)
    ours = classify(rules, deals, 5000).outcome
    fast = Solver(rules, max_nodes=100_000).classify(deals).outcome
    assert not np.any((ours == LOST) & (fast == WON) | (ours == WON) & (fast == LOST))
    assert min(np.sum(ours == WON), np.sum(ours == LOST)) > 3


@pytest.mark.parametrize(
    "text",
    [
        "reversed",
        "thumb-and-pouch",
        "whitehead",
        "agnes",
        "double-easthaven",
        "triple-easthaven",
        "easthaven:deal-when=standstill",
        "draw-one:decks=3,columns=1/1/1/2/2/2/3/3/3",
    ],
)
def test_full_size_wins_are_found_and_replay(text):
    starts = (start_of(parse_rules(text), index) for index in range(4))
    assert any(solve(start).outcome == Outcome.WON for start in starts)


@pytest.mark.parametrize(
    ("switch", "text"),
    [
        ("bounded", "easthaven:ranks=7,columns=3/3/3/3"),
        ("bounded", "klondike:groups=whole,ranks=7,columns=3/4/5/6"),
        ("bounded", "double-easthaven:ranks=4,columns=4/4/4,worry-back=true"),
        ("bounded", "triple-easthaven:ranks=3,columns=6/6/6"),
        ("bounded", "vegas:decks=2,ranks=5,columns=7/8/9,build=same-suit"),
        ("bounded", "agnes:decks=2,ranks=4,columns=6/6/6,reserves=3"),
        ("lets_cards_wait", "king-albert:ranks=6,columns=3/4/4/4,reserves=3"),
        ("lets_cards_wait", "agnes:ranks=7,columns=4/5/6,reserves=4,worry-back=true"),
        ("lets_cards_wait", "whitehead:ranks=7,columns=5/6/7"),
    ],
)
def test_each_pruning_saves_work_and_changes_no_verdict(switch, text):
    rules = parse_rules(text)
    deals = seeded_deals(3, range(150), rules)
    on, off = (classify(rules, deals, 10**6, guided=False, **{switch: on}) for on in (True, False))
    assert on.outcome.tolist() == off.outcome.tolist()
    assert set(on.outcome) == {WON, LOST}
    assert on.nodes[on.outcome == LOST].sum() < off.nodes[off.outcome == LOST].sum()


@pytest.mark.parametrize(
    "name", ["king-albert", "flower-garden", "morehead", "whitehead", "senate"]
)
def test_wins_that_move_groups_by_way_of_the_spaces_replay(name):
    rules = parse_rules(name)
    assert Outcome.WON in [solve(start_of(rules, index), 30_000).outcome for index in range(8)]


def test_a_won_position_needs_no_move():
    start = start_of(PRESETS["agnes"], 0)
    won = start.play_all(solve(start).moves)
    assert won.is_won
    assert solve(won).moves == ()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "nodes"),
    [("reversed", 5843), ("whitehead", 28474), ("easthaven", 73209), ("agnes", 25405)],
)
def test_node_counts_are_pinned_and_nothing_carries_over(name, nodes):
    """A change here changes stored rows, so it needs a new engine version."""
    rules = PRESETS[name]
    deals = seeded_deals(1, range(20), rules)
    verdicts = classify(rules, deals, 20_000)
    assert verdicts.nodes.sum() == nodes
    for index in range(20):
        alone = solve(start_of(rules, index), 20_000)
        assert alone.outcome == OUTCOMES[verdicts.outcome[index]]
        assert alone.nodes == verdicts.nodes[index]


@pytest.mark.parametrize("max_nodes", [1, 2000, 2001, 15_000])
def test_an_exhausted_budget_gives_unknown(max_nodes):
    solution = solve(Position.start(Deal.parse(ENDLESS)), max_nodes)
    assert (solution.outcome, solution.stage, solution.nodes) == ("unknown", "none", max_nodes)


@pytest.mark.slow
def test_a_full_table_gives_unknown_and_stays_within_its_memory():
    start = Position.start(Deal.parse(ENDLESS))
    tracemalloc.start()
    search = GeneralSearch(start.rules, 1_000_000, 19)
    allocated = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert allocated <= 19 * 2**20
    assert search.solve(start, stop_flag()).outcome == Outcome.UNKNOWN


def test_the_stop_flag_ends_a_batch_and_spoils_nothing():
    rules, stop = PRESETS["klondike"], stop_flag()
    deals = np.array([Deal.parse(ENDLESS).cards], np.int8)
    search = GeneralSearch(rules, 10**12, 64)
    threading.Timer(0.1, stop.fill, [1]).start()
    assert search.classify(deals, Verdicts.blank(1), stop) == 0
    assert search.solve(start_of(rules, 1), stop_flag()) == solve(start_of(rules, 1))
