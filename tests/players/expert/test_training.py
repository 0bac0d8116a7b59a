"""``train``, and the files of weights that it writes."""

import json
import os
import pickle
import signal
import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace
from importlib import resources

import numpy as np
import pytest
from click.testing import CliRunner

import klondike_odds as ko
from klondike_odds.cli import cli
from klondike_odds.engine.shuffle import seeded_deals
from klondike_odds.formats.rules import expand_rules
from klondike_odds.game.catalogue import game_names
from klondike_odds.game.rules import KLONDIKE, PRESETS
from klondike_odds.players.expert import training
from klondike_odds.players.expert.learner import Learner, first_weights
from klondike_odds.players.expert.luck import hides_cards
from klondike_odds.players.expert.weights import (
    SHAPES,
    VERSION,
    CurvePoint,
    nearest_shipped,
    read_weights,
    write_weights,
)
from klondike_odds.players.registry import make_player

TINY = ko.parse_rules("klondike:ranks=5,columns=1/2/3/4,passes=1")


@pytest.fixture
def file(tmp_path):
    """The shipped weights of klondike, as if trained for a tiny game."""
    path = tmp_path / "my weights.npz"
    shipped = nearest_shipped(KLONDIKE)
    write_weights(replace(shipped, curriculum=(TINY,), start="shipped", seed=0), path)
    return path


def cards_put_up(path):
    player = make_player(f"expert:effort=0,objective=vegas,weights={path}", TINY)
    games = player.play_deals(seeded_deals(1, range(2000), TINY), 1, range(2000))
    return games.foundation_cards.mean()


@pytest.mark.parametrize("preset", [name for name in PRESETS if PRESETS[name].decks < 3])
def test_every_preset_of_one_or_two_decks_ships_weights(preset):
    player = make_player("expert", PRESETS[preset])
    assert player.is_trained
    assert player.method.startswith(f"expectimax over a TD(λ) network, trained for {preset}")


@pytest.mark.parametrize(
    "sweep",
    [
        "klondike:draw=1..3,passes=1|2|3|unlimited",
        "vegas:worry-back=false,groups=partial|whole",
        "one-pass:worry-back=false,groups=partial|whole",
    ],
)
def test_the_grid_of_draws_and_passes_and_the_stricter_vegas_games_ship_weights(sweep):
    assert {make_player("expert", rules).is_trained for rules in expand_rules(sweep)} == {True}


def test_every_named_game_of_one_or_two_decks_with_unseen_cards_ships_weights():
    games = [each for each in map(ko.parse_rules, game_names()) if hides_cards(each)]
    assert {make_player("expert", each).is_trained for each in games if each.decks < 3} == {True}


@pytest.mark.slow
@pytest.mark.parametrize("game", ["gypsy", "lanes", "smokey"])
def test_the_general_network_puts_up_more_cards_than_casual(game):
    rules = ko.parse_rules(game)
    expert, casual = (
        make_player(name, rules).play_deals(seeded_deals(1, range(40), rules), 1, range(40))
        for name in ("expert:effort=0,adjusted=false", "casual")
    )
    assert expert.foundation_cards.mean() > casual.foundation_cards.mean()


def test_three_decks_dealt_onto_the_columns_are_sampled_unless_weights_are_given(file):
    rules = PRESETS["triple-easthaven"]
    player = make_player("expert", rules)
    assert (player.is_trained, player.method[:21]) == (False, "determinized sampling")
    own = read_weights(file)
    write_weights(replace(own, values=-own.values, curriculum=(rules,)), file)
    player = make_player(f"expert:weights={file}", rules)
    assert (player.is_trained, player.method[:10]) == (True, "expectimax")


def test_other_rules_are_played_with_the_nearest_weights_and_say_so():
    player = make_player("expert", ko.parse_rules("vegas:columns=1/2/3/4/5/6/7/8"))
    assert (player.is_trained, "trained for vegas" in player.method) == (False, True)


def test_the_shipped_weights_are_small_and_their_commands_are_kept():
    folder = resources.files("klondike_odds.players.expert") / "trained"
    files = [file for file in folder.iterdir() if file.name.endswith(".npz")]
    assert 0 < sum(len(file.read_bytes()) for file in files) < 10_000_000
    assert all(file.name in (folder / "train.sh").read_text() for file in files)


@pytest.mark.slow
def test_self_play_improves_weights_that_know_nothing(file):
    blank = replace(read_weights(file), values=first_weights(0).astype(np.float16), version=VERSION)
    write_weights(blank, file)
    before, learner = cards_put_up(file), Learner([TINY], blank.for_kernels, 0, 0, None, 1)
    for _ in range(100):
        learner.round(0.0015)
    write_weights(replace(blank, values=learner.averaged.astype(np.float16)), file)
    assert cards_put_up(file) > before + 0.3


@pytest.mark.slow
def test_an_interrupted_training_resumes_and_a_finished_one_is_left_alone(tmp_path, monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(training, "monotonic", lambda: next(ticks))

    def interrupt(done, total, note):
        if done >= 5:
            raise KeyboardInterrupt

    call = {"out": tmp_path / "new" / "w.npz", "minutes": 0.2, "workers": 2}
    with pytest.raises(KeyboardInterrupt, match="To resume"):
        ko.train(TINY, progress=interrupt, **call)
    cut = read_weights(call["out"])
    assert cut.curve[-1].minutes == pytest.approx(5 / 60)
    whole = ko.train(TINY, **call)
    assert list(whole.curve.games[: len(cut.curve)]) == [point.games for point in cut.curve]
    assert whole.curve.games.is_monotonic_increasing
    assert whole.curve.minutes.iloc[-1] == pytest.approx(0.2)
    assert whole.digest != cut.digest
    assert nearest_shipped(TINY).digest in whole.started_from
    assert ko.train(TINY, **call).summary() == whole.summary()
    assert {path.name for path in call["out"].parent.iterdir()} <= {"w.npz", ".w.npz.lock"}


@pytest.mark.slow
def test_the_command_trains_and_a_run_records_the_hash(tmp_path):
    path = tmp_path / "w.npz"
    line = f"train --rules {TINY} --minutes 0.005 --workers 1 --out {path}"
    assert f"--player expert:weights={path}" in CliRunner().invoke(cli, line.split()).stdout
    summary = json.loads(CliRunner().invoke(cli, f"{line} --format json".split()).stdout)
    digest, games = summary["digest"], summary["curve"][-1]["games"]
    assert summary["games"] == {str(TINY): games}
    spec = f"expert:effort=0,weights={path}"
    run = ko.simulate(TINY, deals=4, players=spec, solver=False, workers=1, out=tmp_path / "run")
    assert run.summary()["players"][spec]["method"].endswith(f"for {TINY} in {games:,} games")
    assert digest in (tmp_path / "run" / "_manifest.json").read_text()


def test_weights_that_had_no_games_are_not_trained_and_play_as_the_shipped_ones_do(file):
    rules = PRESETS["triple-easthaven"]
    cut_off = CurvePoint(0, 128, 0, 0)
    for curve in ((), (cut_off,)):
        write_weights(replace(nearest_shipped(rules), curriculum=(rules, TINY), curve=curve), file)
        player, shipped = make_player(f"expert:weights={file}", rules), make_player("expert", rules)
        assert (player.is_trained, player.method) == (False, shipped.method)
        player = make_player(f"expert:weights={file}", TINY)
        assert (player.is_trained, player.method[-23:]) == (False, "trained for no rule set")


@pytest.mark.slow
def test_the_count_of_games_is_what_each_rule_set_was_played(tmp_path, monkeypatch):
    ticks, played, play = iter(range(10**6)), Counter(), Learner._play
    monkeypatch.setattr(training, "monotonic", lambda: next(ticks))

    def counting(learner, seat, numbers):
        for number in numbers:  # A game that is settled at once leaves no example to know it by.
            played.update(set(play(learner, seat, np.array([number]))["game"]))
        return play(learner, seat, numbers)

    monkeypatch.setattr(Learner, "_play", counting)
    path = tmp_path / "w.npz"
    line = f"train --rules klondike:passes=3..16,draw=1..5 --workers 1 --out {path} --minutes"
    assert "not trained for rules that had no" in CliRunner().invoke(cli, f"{line} 0.01").stdout
    curriculum = read_weights(path).curriculum
    for rules, is_trained in ((curriculum[63], True), (curriculum[64], False)):
        assert make_player(f"expert:weights={path}", rules).is_trained == is_trained
        backed = make_player(f"expert:weights={path}+shipped", rules)
        assert (nearest_shipped(rules).digest in backed.fingerprint) != is_trained
    summary = json.loads(CliRunner().invoke(cli, f"{line} 0.03 --format json").stdout)
    counted = Counter({at: summary["games"][str(rules)] for at, rules in enumerate(curriculum)})
    assert played <= counted
    assert 0.9 * counted.total() < played.total()
    assert (counted.total(), set(counted.values())) == (summary["curve"][-1]["games"], {2, 4})


@pytest.mark.slow
def test_only_the_start_that_began_a_file_resumes_it(file):
    call = {"rules": TINY, "out": file.with_name("w.npz"), "minutes": 1e-6, "workers": 1}
    done, copy = ko.train(start=file, **call), file.with_name("copy")
    file.rename(copy)
    assert ko.train(start=file, **call).digest == ko.train(start=copy, **call).digest == done.digest
    for start in ("shipped", "scratch", "missing.npz", call["out"]):
        with pytest.raises(ko.InputError, match=r"resumes with --start '.*my weights\.npz', not"):
            ko.train(start=start, **call)


@pytest.mark.slow
def test_a_file_has_one_writer_and_keeps_its_games_whatever_stops_it(tmp_path):
    path, link = tmp_path / "w.npz", tmp_path / "link.npz"
    link.symlink_to(path)

    def second_writer(*_):
        ko.train(TINY, out=link, minutes=1)

    with pytest.raises(ko.InputError, match="another command is training"):
        ko.train(TINY, out=path, minutes=1, workers=1, progress=second_writer)
    assert read_weights(path).games == {TINY: 128}
    assert ko.train(TINY, out=link, minutes=read_weights(path).minutes + 1e-6).games[TINY] > 128
    assert link.is_symlink()


STUCK_IN_THE_THIRD_ROUND = """
import signal
import time
from klondike_odds.cli import main
from klondike_odds.players.expert.learner import Learner

def stuck(learner, rate, round=Learner.round):
    if learner.played == 128:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM])  # as if compiled
        open("stuck", "w").close()
        time.sleep(60)
    round(learner, rate)

Learner.round = stuck
main()
"""


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_in_a_long_round_saves_the_rounds_before_it(tmp_path, number):
    line = f"train --rules {TINY} --workers 1 --out w.npz".split()
    command = [sys.executable, "-c", STUCK_IN_THE_THIRD_ROUND, *line]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        while not (tmp_path / "stuck").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(number)
        assert "To resume" in process.communicate(timeout=30)[1]
    assert process.returncode == 128 + number
    assert read_weights(tmp_path / "w.npz").games == {TINY: 128}


RELEASED_ABOUT = (
    b'{"features": 2, "rules": [{"draw": 3, "passes": 1, "reverse_draw": false, "worry_back": true,'
    b' "build": "alternate-color", "groups": "partial", "spaces": "kings", "decks": 1, "ranks": 5,'
    b' "columns": [1, 2, 3, 4], "face_up": false, "stock": "waste", "reserves": 0, "base": "ace",'
    b' "deal_when": "any-time"}], "started_from": "vegas (%s)", "seed": 4,'
    b' "curve": [[0.006008021000000478, 128, 0.21875, 0.38954326923076915]]}'
)
"""The keys that c191d32 wrote. A whole file of its would add 200 KB of numbers to the tests."""


@pytest.mark.slow
def test_weights_of_the_last_release_open_play_and_resume(file):
    shape, own, path = SHAPES[2], read_weights(file), file.with_name("released.npz")
    start = replace(own, values=own.for_kernels[shape.rows, : shape.width].astype("<f2"), version=2)
    write_weights(start, file)
    assert start.values.shape == (2836, 64)
    about = np.frombuffer(RELEASED_ABOUT % start.digest.encode(), np.uint8)
    np.savez_compressed(path, weights=start.values, about=about)
    player = make_player(f"expert:weights={path}", TINY)
    assert player.is_trained
    assert start.digest in player.fingerprint
    assert cards_put_up(path) == cards_put_up(file)
    call = {"rules": TINY, "out": path, "seed": 4, "workers": 1}
    for same in (file, "shipped", "deleted.npz"):
        assert ko.train(start=same, minutes=0.006, **call).games == {TINY: 128}
    assert ko.train(start=file, minutes=0.0061, **call).games[TINY] > 128
    for other in ("scratch", path):
        with pytest.raises(ko.InputError, match="resumes with --start shipped"):
            ko.train(start=other, minutes=1, **call)


def test_the_fingerprint_follows_the_weights_and_not_the_name(file):
    def fingerprint(path):
        return make_player(f"expert:weights={path}", TINY).fingerprint

    before, copy = fingerprint(file), file.with_name("copy")
    copy.write_bytes(file.read_bytes())
    write_weights(replace(read_weights(file), values=-read_weights(file).values), file)
    assert fingerprint(copy) == before != fingerprint(file)


def test_weights_for_other_rules_are_refused_unless_the_shipped_ones_stand_by(file):
    with pytest.raises(ko.InputError, match="not vegas: run `klondike-odds train --rules vegas"):
        make_player(f"expert:weights={file}", PRESETS["vegas"])
    for rules, source in ((TINY, read_weights(file)), (KLONDIKE, nearest_shipped(KLONDIKE))):
        player = make_player(f"expert:weights={file}+shipped", rules)
        assert player.is_trained
        assert source.digest in player.fingerprint


def test_any_damage_is_refused(file):
    whole, rng = file.read_bytes(), np.random.default_rng(0)
    flipped = (
        whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]
        for at in rng.integers(100, len(whole) - 300, 20)
    )
    for damaged in (b"", b"weights", whole[:1000], whole[:-1], whole * 10, *flipped):
        file.write_bytes(damaged)
        with pytest.raises(ko.InputError, match="is damaged, or is no file of weights"):
            read_weights(file)


@pytest.mark.parametrize("values", [np.zeros(3, np.float16), "not finite", "objects", "pickle"])
def test_a_file_holds_numbers_and_nothing_else(file, values):
    good = read_weights(file)
    if isinstance(values, str) and values == "pickle":
        file.write_bytes(pickle.dumps(good.values))
    else:
        made = {"not finite": good.values * np.nan, "objects": good.values.astype(object)}
        write_weights(replace(good, values=made.get(str(values), values)), file)
    with pytest.raises(ko.InputError, match="is damaged"):
        read_weights(file)


def test_weights_of_another_network_are_named_as_such(file):
    write_weights(replace(read_weights(file), version=VERSION + 1), file)
    with pytest.raises(ko.InputError, match="another version's network"):
        read_weights(file)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rules": "vegas"}, "holds weights for other rules"),
        ({"seed": 1}, "resumes with --seed 0, not --seed 1"),
        ({"start": "scratch"}, "resumes with --start shipped, not --start scratch"),
        ({"rules": []}, "give the rules"),
        ({"minutes": 0}, "minutes must be above 0"),
        ({"minutes": float("nan")}, "minutes must be above 0"),
        ({"workers": 0}, "workers"),
        ({"out": __file__}, "no file of weights"),
        ({"out": f"{__file__}/w.npz"}, "cannot write"),
    ],
)
def test_bad_training_is_refused_and_spoils_no_file(file, changes, message):
    before = file.read_bytes()
    with pytest.raises(ko.InputError, match=message):
        ko.train(**{"rules": TINY, "out": file} | changes)
    assert file.read_bytes() == before
