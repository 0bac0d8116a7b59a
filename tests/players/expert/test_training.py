"""``train``, and the files of weights that it writes."""

import json
import pickle
from dataclasses import replace
from importlib import resources

import numpy as np
import pytest
from click.testing import CliRunner

import klondike_odds as ko
from klondike_odds.cli import cli
from klondike_odds.engine.shuffle import seeded_deals
from klondike_odds.game.rules import KLONDIKE, PRESETS
from klondike_odds.players.expert import training, weights
from klondike_odds.players.expert.features import FIRST_SWEEP_ROW, TABLE_ROWS
from klondike_odds.players.expert.learner import Learner, first_weights
from klondike_odds.players.expert.weights import nearest_shipped, read_weights, write_weights
from klondike_odds.players.registry import make_player

TINY = ko.parse_rules("klondike:ranks=5,columns=1/2/3/4,passes=1")


@pytest.fixture
def file(tmp_path):
    """The shipped weights of klondike, as if trained for a tiny game."""
    path = tmp_path / "my weights.npz"
    write_weights(replace(nearest_shipped(KLONDIKE), rules=(TINY,), curve=()), path)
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


def test_several_decks_dealt_onto_the_columns_are_sampled_unless_weights_are_given(file):
    rules = PRESETS["triple-easthaven"]
    player = make_player("expert", rules)
    assert (player.is_trained, player.method[:21]) == (False, "determinized sampling")
    own = read_weights(file)
    write_weights(replace(own, values=-own.values, rules=(rules,)), file)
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
    blank = replace(read_weights(file), values=first_weights(0).astype(np.float16))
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
    assert [path.name for path in call["out"].parent.iterdir()] == ["w.npz"]


@pytest.mark.slow
def test_the_command_trains_and_a_run_records_the_hash(tmp_path):
    path = tmp_path / "w.npz"
    line = f"train --rules {TINY} --minutes 0.005 --workers 1 --out {path}"
    assert f"--player expert:weights={path}" in CliRunner().invoke(cli, line.split()).stdout
    digest = json.loads(CliRunner().invoke(cli, f"{line} --format json".split()).stdout)["digest"]
    spec = f"expert:effort=0,weights={path}"
    run = ko.simulate(TINY, deals=4, players=spec, solver=False, workers=1, out=tmp_path / "run")
    assert run.summary()["players"][spec]["method"].endswith(f"trained for {TINY}")
    assert digest in (tmp_path / "run" / "_manifest.json").read_text()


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


def test_weights_from_before_the_sweeps_features_ignore_them(file, monkeypatch):
    whole, added = read_weights(file), slice(FIRST_SWEEP_ROW, TABLE_ROWS)
    with monkeypatch.context() as earlier:
        earlier.setattr(weights, "FEATURES_VERSION", 1)
        write_weights(replace(whole, values=np.delete(whole.values, added, axis=0)), file)
    expected = whole.values.copy()
    expected[added] = 0
    assert np.array_equal(read_weights(file).values, expected)


def test_weights_of_another_network_are_named_as_such(file, monkeypatch):
    monkeypatch.setattr(weights, "FEATURES_VERSION", weights.FEATURES_VERSION + 1)
    with pytest.raises(ko.InputError, match="another version's network"):
        read_weights(file)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rules": "vegas"}, "holds weights for other rules"),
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
