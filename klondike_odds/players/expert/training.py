"""Training the expert for some rules, in a file that is saved as it goes."""

import logging
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from time import monotonic
from typing import Any

import joblib
import numpy as np
import pandas as pd

from klondike_odds.formats.rules import expand_rules
from klondike_odds.formats.text import PathLike
from klondike_odds.game.checks import whole_number
from klondike_odds.game.errors import InputError
from klondike_odds.game.rules import Rules
from klondike_odds.players.expert.learner import Learner, first_weights
from klondike_odds.players.expert.weights import (
    SHIPPED,
    CurvePoint,
    Weights,
    nearest_shipped,
    read_weights,
    write_weights,
)

SCRATCH = "scratch"
_FIRST_RATE, _LAST_RATE = 0.002, 0.00003
"""The learning rate falls evenly from one to the other, over the minutes asked for."""
_SAVE_SECONDS = 15
_CURVE_POINTS = 12
_MOST_MINUTES, _MOST_WORKERS = 100_000, 16

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Training:
    """A file of weights, and how it was trained."""

    path: Path
    rules: tuple[Rules, ...]
    started_from: str
    digest: str
    """The hash of the weights, which a stored run records."""
    curve: pd.DataFrame
    """A row for each stretch of training: the ``minutes`` and ``games`` at its end, and the
    ``win_rate`` and ``foundation_share`` of its games, which are played with no lookahead."""

    def summary(self) -> dict[str, Any]:
        """What ``klondike-odds train --format json`` prints."""
        return {
            "path": str(self.path),
            "rules": [str(rules) for rules in self.rules],
            "started_from": self.started_from,
            "digest": self.digest,
            "curve": self.curve.to_dict("records"),
        }


def train(
    rules: Iterable[Rules | str] | Rules | str,
    *,
    out: PathLike,
    minutes: float = 30,
    start: PathLike = SHIPPED,
    seed: int = 0,
    workers: int | None = None,
    progress: Callable[[int, int, str], None] | None = None,
) -> Training:
    """Train the expert by self-play. The player ``expert:weights=FILE`` plays with the result.

    Args:
        rules: A rule set, or several, or a sweep. One network learns them all.
        out: The file of weights. It is saved as training goes on, and the same call resumes it.
        minutes: How long to train in all, counting what the file has had already.
        start: A file of weights to begin with, or ``"shipped"`` for the nearest that come with
            the package, or ``"scratch"`` for none.
        seed: Chooses the cards of the training games. None of them is a seeded deal.
        workers: How many threads to use. The default is one a core, up to 16.
        progress: Called often with the seconds done, all seconds, and the latest win rate.
    """
    given = [rules] if isinstance(rules, str | Rules | os.PathLike) else rules
    games = tuple(dict.fromkeys(each for sweep in given for each in expand_rules(sweep)))
    if not games:
        raise InputError("give the rules to train for, such as klondike:draw=2")
    if not (isinstance(minutes, Real) and 0 < minutes <= _MOST_MINUTES):
        raise InputError(f"minutes must be above 0 and at most {_MOST_MINUTES}, not {minutes!r}")
    seed = whole_number("seed", seed, 0)
    threads = joblib.cpu_count() if workers is None else whole_number("workers", workers, 1)
    path = Path(os.path.expanduser(out))
    weights = _resumed(path, games) if path.exists() else _begun(path, games, start, seed)
    if not weights.curve or weights.curve[-1].minutes < minutes:
        weights = _improved(
            weights, path, 60 * float(minutes), min(threads, _MOST_WORKERS), progress
        )
    return Training(
        path=path,
        rules=weights.rules,
        started_from=weights.started_from,
        digest=weights.digest,
        curve=pd.DataFrame(weights.curve),
    )


def _resumed(path: Path, games: tuple[Rules, ...]) -> Weights:
    try:
        weights = read_weights(path)
    except InputError as error:
        raise InputError(f"{error}, or a new name for --out") from None
    if set(weights.rules) != set(games):
        raise InputError(
            f"{path} holds weights for other rules ({weights.trained_for(games[0])}): "
            "use a new file for --out. To build on these, give them as --start"
        )
    _log.info("%s has had %.1f minutes.", path, weights.curve[-1].minutes if weights.curve else 0)
    return weights


def _begun(path: Path, games: tuple[Rules, ...], start: PathLike, seed: int) -> Weights:
    if start == SCRATCH:
        values, origin = first_weights(seed).astype(np.float16), SCRATCH
    else:
        earlier = nearest_shipped(*games) if start == SHIPPED else read_weights(start)
        values, origin = earlier.values, f"{earlier.trained_for(games[0])} ({earlier.digest})"
    weights = Weights(values=values, rules=games, started_from=origin, seed=seed, curve=())
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_weights(weights, path)
    except OSError as error:
        raise InputError(f"cannot write {path} ({error.strerror}): choose another --out") from None
    return weights


def _improved(
    weights: Weights,
    path: Path,
    seconds: float,
    workers: int,
    progress: Callable[[int, int, str], None] | None,
) -> Weights:
    last = weights.curve[-1] if weights.curve else CurvePoint(0, 0, 0, 0)
    done, curve = 60 * last.minutes, weights.curve
    with ThreadPoolExecutor(workers) as threads:
        learner = Learner(
            weights.rules, weights.for_kernels, weights.seed, last.games, threads, workers
        )
        learner.round(0)  # The compiler's time is not training.
        began, saved, stretch = monotonic() - done, done, done * _CURVE_POINTS // seconds

        def save() -> Weights:
            point = CurvePoint(done / 60, learner.played, *learner.results())
            latest = replace(
                weights, values=learner.averaged.astype(np.float16), curve=(*curve, point)
            )
            write_weights(latest, path)
            return latest

        try:
            while done < seconds:
                if done * _CURVE_POINTS // seconds > stretch:
                    curve, stretch = save().curve, done * _CURVE_POINTS // seconds
                    learner.forget_results()
                learner.round(_FIRST_RATE + (_LAST_RATE - _FIRST_RATE) * done / seconds)
                done = monotonic() - began
                if done - saved >= _SAVE_SECONDS:
                    save()
                    saved = done
                if progress:
                    note = f"seconds; {learner.played:,} games, winning {learner.results()[0]:.1%}"
                    progress(int(min(done, seconds)), int(seconds) or 1, note)
        except KeyboardInterrupt:
            save()
            raise KeyboardInterrupt(
                f"Interrupted. The weights are in {path}. To resume, repeat the same command."
            ) from None
        return save()
