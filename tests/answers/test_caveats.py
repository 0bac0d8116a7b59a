"""Output says what a figure rests on: its budget, its sample, its players and what was replayed."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import klondike_odds as ko
from klondike_odds.answers.stored import open_runs
from klondike_odds.formats.schemes import SCHEMES
from klondike_odds.players.blind.simple import Greedy
from klondike_odds.runs import worker
from klondike_odds.stats.shuffles import ShuffleTest
from klondike_odds.store.disagreement import DisagreementError
from tests.promises.test_stored_runs import FIXTURES
from tests.reports.test_report import gallery, leave_undrawn
from tests.runs.helpers import ROOT, exported, invoke, output, refusal, said, summary

SOLVE = ("simulate", "--no-players")
PLAY = ("simulate", "--no-solver")


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def page(monkeypatch):
    """The HTML of a report, without its figures, to be quick."""
    leave_undrawn(monkeypatch)
    return lambda *runs: ko.report(*runs).page.read_text("utf-8")


def test_unknown_deals_are_stated_with_the_budget_that_they_had(page):
    output(*SOLVE, "--deals", 200, "--max-nodes", 10, "--out", "a")
    output(*SOLVE, "--deals", 10, "--max-nodes", "1M", "--out", "b")
    found = summary("merge", "a", "b", "--out", "both")
    unknown = found["outcomes"]["unknown"]
    assert (found["max_nodes"], ko.open_run("both").max_nodes) == (10, 10)
    assert found["unknown_budgets"] == [{"max_nodes": 10, "deals": unknown}]
    assert "need more than --max-nodes 10." in output("merge", "a", "b", "--out", "both")
    assert "within 10 positions" in page("both")
    assert f"1,000,000 nodes has not yet been tried on {unknown} unknown" in page("both")


def test_a_partial_retry_states_each_budget():
    output(*SOLVE, "--deals", 30, "--max-nodes", 3, "--out", "run")
    output(*SOLVE, "--deals", 10, "--max-nodes", 6, "--out", "run")
    unknown = ko.open_run("run").rows()["outcome"] == "unknown"
    had = f"3 ({unknown[10:].sum()} deals) or 6 ({unknown[:10].sum()} deals)."
    assert had in said("merge", "run", "--out", "copy")


def test_a_merged_ceiling_is_retried_at_the_larger_budget():
    words = (*SOLVE, "--rules", "vegas", "--deals", 12)
    hasty = summary(*words, "--max-nodes", 10, "--ceiling", "--out", "a")["ceiling"]
    output(*words, "--max-nodes", 20_000, "--out", "b")
    output("merge", "a", "b", "--out", "both")
    retried = summary(*words, "--max-nodes", 20_000, "--out", "both")["ceiling"]
    assert retried == summary(*words, "--max-nodes", 20_000, "--ceiling")["ceiling"] != hasty


def test_wins_that_nobody_replayed_are_not_called_verified():
    words = ("simulate", "--deals", 60, "--max-nodes", 10, "--workers", 1, "--out", "run")
    wins = summary(*words, "--player", "greedy")["stages"]["player"]
    found = summary(*words, "--no-players", "--verify")
    assert found["verified"] is False
    assert f"{wins} stored wins could not be replayed" in found["warnings"][0]
    assert "Every win was replayed" not in output(*words, "--no-players", "--verify")
    assert summary(*words, "--player", "greedy", "--verify")["verified"] is True


def test_a_win_found_after_a_verified_run_is_replayed_too(monkeypatch):
    words = (*SOLVE, "--deals", 10, "--workers", 1, "--out", "run")
    output(*words, "--max-nodes", 1, "--verify")
    wins = summary(*words, "--max-nodes", 5000)["outcomes"]["won"]
    replayed = []
    monkeypatch.setattr(worker.Worker, "_replay", lambda *arguments: replayed.append(arguments))
    assert summary(*words, "--max-nodes", 5000, "--verify")["verified"] is True
    assert len(replayed) == wins > 0


@pytest.mark.slow
def test_the_ceiling_decides_what_the_solver_left_and_its_wins_replay(monkeypatch):
    def give_up(solver, deals, stop):
        return worker.Verdicts.blank(len(deals))

    monkeypatch.setattr(worker.Solver, "classify", give_up)
    options = {"deals": 30, "players": (), "ceiling": True, "max_nodes": 5000, "workers": 1}
    run = ko.simulate("vegas", verify=True, **options)
    rows = run.rows()
    expected = np.where(rows["ceiling"] == 52, "won", "lost")
    assert list(rows["outcome"]) == list(np.where(rows["ceiling_exact"], expected, "unknown"))
    assert {"won", "lost"} <= set(rows["outcome"])
    assert run.summary()["verified"] is True
    monkeypatch.setattr(worker, "ceiling_line", lambda *_: ())
    with pytest.raises(DisagreementError, match="the ceiling claims a win"):
        ko.simulate("vegas", verify=True, **options)


@pytest.mark.slow
def test_a_ceiling_of_every_card_is_counted_as_a_win():
    run = ko.simulate("vegas", deals=300, shard="230/300", ceiling=True, max_nodes=200_000)
    assert run.rows(["index", "outcome", "ceiling"]).to_numpy().tolist() == [[229, "won", 52]]


@pytest.mark.parametrize(
    ("scheme", "first"), [*((name, 1) for name in SCHEMES), ("pysolfc", 32000)]
)
def test_no_scheme_is_called_fair_if_the_shuffle_test_finds_it_biased(scheme, first):
    run = ko.simulate(scheme=scheme, first=first, deals=300, solver=False, players="greedy")
    test = ShuffleTest()
    test.add(run.cards(range(300)))
    is_fair = None if scheme == "windows-xp" else not test.findings()
    assert run.summary()["fair_sample"] is is_fair


@pytest.mark.slow
def test_consecutive_microsoft_numbers_are_not_given_as_the_odds(page):
    words = ("--scheme", "microsoft", "--deals", 50, "--max-nodes", 5000)
    printed = said("simulate", *words, "--out", "run")
    assert "nearly the same deal" in printed
    assert not re.search(r"±|\d to [-+]?\d", printed)
    assert summary("simulate", *words)["fair_sample"] is False
    assert "not the game's odds" in invoke("simulate", *words, "--format", "csv").stderr
    assert "nearly the same deal" in said("compare", "--rules", "klondike:draw=3..4", *words)
    assert "nearly the same deal" in page("run")
    assert "interval" not in ko.report("run").answer

    table = gallery(ko.simulate(deals=10, max_nodes=5000), "run").chart("variants").table
    assert list(table["deals"]) == [10, 50]
    beside = table.set_index("run")["published"]
    assert dict(beside.notna()) == {"klondike on seed 0": True, "klondike on microsoft": False}


def test_a_list_of_bare_numbers_is_read_in_its_scheme_and_may_be_any_selection():
    listed = ("--from-file", ROOT / "tests/data/files/number-list.txt")
    found = summary(*SOLVE, *listed, "--scheme", "PySolFC", "--draw", 1, "--out", "run")
    assert (found["outcomes"]["won"], found["outcomes"]["lost"]) == (6, 2)
    assert found["fair_sample"] is None
    assert "only if those deals were picked at random" in found["warnings"][0]
    assert summary(*ko.open_run("run").command.split()[1:], "--out", "run") == found
    Path("same.csv").write_text("\n".join(exported("run")))
    assert summary(*SOLVE, "--from-file", "same.csv", "--draw", 1, "--out", "run")["deals"] == 8
    assert "--first" in refusal(*SOLVE, *listed, "--scheme", "pysolfc", "--first", 3)


@pytest.mark.slow
def test_a_folder_of_shards_is_one_run(page):
    words = (*PLAY, "--deals", 30)
    whole = summary(*words, "--out", "whole")
    for shard in (1, 2, 3):
        output(*words, "--shard", f"{shard}/3", "--out", f"shards/{shard}")
    assert exported("shards") == exported("whole")
    assert summary("merge", "shards", "--out", "merged") == whole
    assert ko.merge("shards", out="again").summary() == whole
    shards = [ko.open_run(f"shards/{shard}") for shard in (3, 1, 2)]
    for given in (["shards"], [run.path for run in shards], shards, ["shards", "shards/2"]):
        assert [run.summary() for run in open_runs(given)] == [whole]
    assert "unfinished" not in page("shards")
    assert "shard 2 of 3" in page("shards/2")
    shutil.rmtree("shards/2")
    assert "unfinished: it has 20 of its 30 deals" in page("shards")
    assert "The run is unfinished." in said("report", "shards")


def test_shards_of_a_comparison_are_one_comparison():
    words = ("compare", "--rules", "klondike:draw=2..3", "--deals", 20, "--no-solver")
    for shard in (1, 2):
        output(*words, "--shard", f"{shard}/2", "--out", f"shards/{shard}")
    assert [run.deals for run in open_runs(["shards"])] == [20, 20]
    assert [run["deals"] for run in summary("merge", "shards", "--out", "all")["runs"]] == [20, 20]


def test_a_player_that_has_not_finished_is_named_on_the_page(page):
    output(*PLAY, "--deals", 30, "--player", "greedy", "--out", "run")
    output(*PLAY, "--deals", 10, "--player", "random", "--out", "run")
    assert "random is left out, since it has not played all 30 deals" in page("run")


@pytest.mark.slow
def test_rule_sets_are_found_by_their_rules_and_not_by_their_folders():
    words = ("compare", "--rules", "klondike", "--rules", "vegas", "--no-solver", "--deals", 6)
    for out in ("a", "b"):
        output(*words, "--out", out)
    Path("a/vegas").rename("a/klondike_passes=3")
    Path("a/klondike").rename("a/vegas")
    output(*words, "--deals", 8, "--out", "a")
    output("merge", "b", "a", "--out", "c")
    output("merge", "c", "--out", "a")

    def held(folder):
        runs = open_runs([folder])
        return {run.path.name: (str(run.rules), run.deals) for run in runs}

    assert held("a") == {"klondike_passes=3": ("vegas", 8), "vegas": ("klondike", 8)}
    assert held("c") == {"klondike": ("klondike", 8), "vegas": ("vegas", 8)}
    shutil.rmtree("a/klondike_passes=3")
    output(*words, "--out", "a")
    assert held("a") == {"vegas": ("klondike", 8), "vegas-2": ("vegas", 6)}


@pytest.fixture
def untrained(monkeypatch):
    """Greedy stands in for a player with weights, which were trained for the standard game."""
    monkeypatch.setattr(Greedy, "is_trained", property(lambda self: self.rules == ko.Rules()))
    words = ("--rules", "klondike", "--rules", "klondike:worry-back=false", "--player", "greedy")
    return ("compare", *words, "--no-solver", "--deals", 5, "--out", "runs")


def test_a_difference_with_an_untrained_player_comes_with_its_cure(untrained, page):
    cure = "klondike-odds train --rules klondike:worry-back=false --out FILE.npz"
    found = summary(*untrained)
    assert [run["players"]["greedy"]["trained"] for run in found["runs"]] == [True, False]
    assert found["runs"][0]["players"]["greedy"]["method"] == Greedy.ALGORITHM
    (warning,) = found["pairs"][0]["players"]["greedy"]["warnings"]
    assert cure in warning
    assert "--player greedy:weights=FILE.npz+shipped" in warning
    assert "0 *" in said(*untrained).partition(f"* {warning}")[0]
    assert warning in invoke(*untrained, "--format", "csv").stderr
    assert cure in page("runs")


def test_one_command_cures_every_untrained_rule_set_and_keeps_the_players_keys(untrained, page):
    words = ("compare", "--rules", "klondike:draw=3..4,worry-back=true|false", "--no-solver")
    words += ("--player", "greedy:seconds-per-move=2", "--deals", 5, "--out", "grid")
    found = summary(*words)
    contrasts = [*found["pairs"], *found["interactions"]]
    (warning,) = {tuple(*(p["warnings"] for p in each["players"].values())) for each in contrasts}
    _, train, _, player, _ = warning[0].split("`")
    named = shlex.split(train)[3:-2:2]
    assert list(map(ko.parse_rules, named)) == [run.rules for run in open_runs(["grid"])[1:]]
    assert player == "--player greedy:seconds-per-move=2,weights=FILE.npz+shipped"
    assert said(*words).count(train) == page("grid").count(train) == 1


def test_an_untrained_old_version_is_cured_by_playing_again(untrained, monkeypatch):
    output(*untrained)
    monkeypatch.setattr(Greedy, "VERSION", Greedy.VERSION + 1)
    (pair,) = ko.Comparison(open_runs(["runs"])).summary()["pairs"]
    assert "play again with --player greedy" in pair["players"]["greedy"]["warnings"][0]


def test_players_without_weights_need_no_warning():
    (pair, *_) = ko.Comparison(open_runs([FIXTURES / "comparison"])).summary()["pairs"]
    assert [player["warnings"] for player in pair["players"].values()] == [[], []]


def test_numpy_values_serve_as_arguments():
    whole = {"deals": 6, "seed": 2, "max_nodes": 50, "memory_mb": 500, "workers": 1}
    whole |= {"solver": True, "verify": False, "ceiling": False}
    run = ko.simulate(**{key: np.array(value)[()] for key, value in whole.items()}, out="run")
    assert run.summary() == ko.simulate(**whole).summary()
    assert ko.open_run("run", deals=np.int8(3)).deals == run.head(np.int64(3)).deals == 3
    assert run.deal(np.int32(1)) == ko.Deal.seeded(2, 1)


@pytest.mark.parametrize(("first", "warnings"), [("klondike", 1), ("gold-rush", 0)])
def test_a_difference_warns_of_the_general_network_on_one_side_alone(first, warnings):
    games = ("--rules", first, "--rules", "small-harp", "--deals", 2, "--no-solver")
    text = said("compare", *games, "--player", "expert:effort=0,adjusted=false", "--workers", 1)
    assert text.count("played small-harp with a general network") == warnings
    assert text.count("klondike-odds train --rules small-harp") == warnings
