"""No traceback and no spoiled result, whatever state the standard streams are in."""

import json
import os
import shlex
import subprocess
import sys

import pytest
from click.testing import CliRunner

import klondike_odds as ko
from klondike_odds.cli import cli

COMMAND = f"{shlex.quote(sys.executable)} -m klondike_odds"
posix = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs sh and /dev/full")
NOISY = """
import sys
print("imported")
KEPT = sys.stdout

class Noisy:
    def __init__(self):
        KEPT.write("made\\n")

    def choose(self, view, rng):
        print("thinking")
"""


def run(line, **env):
    return subprocess.run(
        f"{COMMAND} {line}", shell=True, capture_output=True, text=True, env=os.environ | env
    )


@pytest.mark.slow
@posix
@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("rules --format csv >&-", 1, "standard output is closed"),
        ("deal - <&-", 2, "standard input: is closed"),
        ("deal - 0>/dev/null", 2, "standard input: cannot be read"),
        ("rules >/dev/full", 1, "No space left"),
        ("rules --format csv >/dev/full", 1, "No space left"),
        ("--help >/dev/full", 1, "No space left"),
    ],
)
def test_an_unusable_stream_gets_one_line(line, status, message):
    done = run(line)
    assert (done.returncode, done.stderr.count("\n")) == (status, 1)
    assert message in done.stderr


@pytest.mark.slow
@posix
@pytest.mark.parametrize("stderr", ["2>&-", "2>/dev/full"])
def test_the_result_needs_no_stderr(stderr):
    done = run(f"deal 'greenfelt.net/klondike?game=1' --format json {stderr}")
    assert (done.returncode, json.loads(done.stdout)["rules"]) == (0, "draw-one")
    done = run(f"deal nothing {stderr}")
    assert (done.returncode, done.stdout) == (2, "")


@posix
def test_a_reader_that_has_left_gets_no_complaint():
    assert run("rules --format csv | true").stderr == ""


@posix
@pytest.mark.slow
def test_signs_are_spelled_out_where_the_output_cannot_hold_them():
    done = run("simulate --no-solver --deals 3 --workers 1", PYTHONIOENCODING="ascii")
    assert done.returncode == 0, done.stderr
    assert " +/- " in done.stdout
    assert done.stdout.isascii()


@posix
@pytest.mark.slow
def test_so_are_those_of_a_plain_line(tmp_path):
    ko.simulate(deals=3, solver=False, workers=1, out=tmp_path / "run")
    done = run(f"report {tmp_path}/run --out {tmp_path}/été", PYTHONIOENCODING="ascii")
    assert done.returncode == 0, done.stderr
    assert r"\xe9t\xe9" in done.stdout


def test_running_out_of_memory_names_the_options(monkeypatch):
    def fail(rules):
        raise MemoryError

    monkeypatch.setattr("klondike_odds.formats.rules.parse_rules", fail)
    result = CliRunner().invoke(cli, ["rules", "vegas"])
    assert result.exit_code == 1
    assert "smaller --memory" in result.stderr


@pytest.mark.parametrize(
    "words",
    [["play", "seed:1"], ["simulate", "--no-solver", "--deals", "2", "--workers", "1"]],
    ids=lambda words: words[0],
)
def test_a_strategy_prints_on_stderr(words, tmp_path, monkeypatch):
    (tmp_path / f"noisy_{words[0]}.py").write_text(NOISY)
    monkeypatch.syspath_prepend(tmp_path)
    options = ["--player", f"noisy_{words[0]}:Noisy", "--format", "json"]
    result = CliRunner().invoke(cli, words + options)
    assert json.loads(result.stdout)["rules"] == "klondike"
    assert {"imported", "made", "thinking"} <= set(result.stderr.split())
