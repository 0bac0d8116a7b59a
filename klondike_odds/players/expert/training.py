"""Training the expert for some rules, in a file that is saved as it goes."""

import contextlib
import logging
import os
import shlex
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from time import monotonic
from typing import Any

import filelock
import joblib
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from klondike_odds.formats.rules import expand_rules
from klondike_odds.formats.text import PathLike
from klondike_odds.game.checks import whole_number
from klondike_odds.game.errors import InputError
from klondike_odds.game.rules import Rules
from klondike_odds.players.expert.learner import Learner, first_weights
from klondike_odds.players.expert.weights import (
    SHIPPED,
    VERSION,
    CurvePoint,
    Weights,
    in_brief,
    nearest_shipped,
    read_weights,
    write_weights,
)

SCRATCH = "scratch"
_FIRST_RATE, _LAST_RATE = 0.004, 0.00005
"""The learning rate falls evenly from one to the other, over the minutes asked for."""
_SHORT_SECONDS, _LONG_SECONDS = 600, 9600
"""Trained weights would forget more at that first rate than a short training gives back. So theirs
grows with the root of the time, from a quarter of it to all."""
_SAVE_SECONDS = 15
_POLL_SECONDS = 0.1
"""On Windows, Ctrl-C does not end a wait for a thread."""
_CURVE_POINTS = 12
_MOST_MINUTES, _MOST_WORKERS = 100_000, 16

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Training:
    """A file of weights, and how it was trained."""

    path: Path
    rules: tuple[Rules, ...]
    games: dict[Rules, int]
    """How many games each rule set has had. The expert is not trained for one that had none."""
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
            "games": {str(rules): games for rules, games in self.games.items()},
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
            Other rules, or another ``start`` or ``seed``, need a new file.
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
    start = os.fspath(start)

    def opened() -> Weights:
        return _resumed(path, games, start, seed) if path.exists() else _begun(games, start, seed)

    weights = opened()
    if path.exists():
        _log.info("%s has had %.1f minutes.", path, weights.minutes)
    if weights.minutes < minutes:
        with _as_only_writer(path) as file:
            # Another command may have written the file just before the lock was ours.
            weights = _improved(
                opened(), file, 60 * float(minutes), min(threads, _MOST_WORKERS), progress
            )
    return Training(
        path=path,
        rules=weights.curriculum,
        games=weights.games,
        started_from=weights.started_from,
        digest=weights.digest,
        curve=pd.DataFrame(weights.curve),
    )


def _begun(games: tuple[Rules, ...], start: str, seed: int) -> Weights:
    if start == SCRATCH:
        values, version, origin = first_weights(seed).astype(np.float16), VERSION, SCRATCH
    else:
        earlier = nearest_shipped(*games) if start == SHIPPED else read_weights(start)
        values, version = earlier.values, earlier.version
        origin = f"{earlier.trained_for(games[0])} ({earlier.digest})"
    return Weights(
        values=values,
        version=version,
        curriculum=games,
        start=start,
        started_from=origin,
        seed=seed,
        curve=(),
    )


def _resumed(path: Path, games: tuple[Rules, ...], start: str, seed: int) -> Weights:
    try:
        weights = read_weights(path)
    except InputError as error:
        raise InputError(f"{error}, or a new name for --out") from None
    if set(weights.curriculum) != set(games):
        raise InputError(
            f"{path} holds weights for other rules ({in_brief(weights.curriculum, games[0])}): "
            "use a new file for --out. To build on these, give them as --start"
        )
    changes = {}
    if seed != weights.seed:
        changes[f"--seed {weights.seed}"] = f"--seed {seed}"
    if not _is_same_start(weights, start):
        changes[f"--start {shlex.quote(_start_of(weights))}"] = f"--start {shlex.quote(start)}"
    if changes:
        raise InputError(
            f"{path} resumes with {' '.join(changes)}, not {' '.join(changes.values())}: "
            "give that, or use a new file for --out"
        )
    return weights


def _start_of(weights: Weights) -> str:
    """The ``--start`` that resumes a file. One that did not keep it resumes with the default."""
    return weights.start or (SCRATCH if weights.started_from == SCRATCH else SHIPPED)


def _is_same_start(weights: Weights, start: str) -> bool:
    """The same words always resume, even if their file is gone. So does a copy of that file."""
    if start == _start_of(weights):
        return True
    if start in (SCRATCH, SHIPPED):
        return False
    try:
        return read_weights(start).digest in weights.started_from
    except InputError:  # If the file kept no start, these may well be the same words.
        return weights.start is None and weights.started_from != SCRATCH


@contextlib.contextmanager
def _as_only_writer(path: Path) -> Iterator[Path]:
    """Lock a file, whatever link names it, and give its real path."""
    file = path.resolve()
    # The lock's file stays, since deleting it would let two commands lock two files of one name.
    lock = filelock.FileLock(file.with_name(f".{file.name}.lock"), blocking=False)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise InputError(
            f"another command is training {path}: wait for it, or choose another --out"
        ) from None
    except (OSError, NotImplementedError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot write {path} ({cause}): choose another --out") from None
    try:
        yield file
    finally:
        lock.release()


def _improved(
    weights: Weights,
    path: Path,
    seconds: float,
    workers: int,
    progress: Callable[[int, int, str], None] | None,
) -> Weights:
    """Train, and save the last whole round however the training ends."""
    write_weights(weights, path)
    saved = weights.minutes
    try:
        # NumPy's own threads would keep every core busy, whatever ``workers`` says.
        with threadpool_limits(1), contextlib.closing(_rounds(weights, seconds, workers)) as rounds:
            for weights in rounds:
                if 60 * (weights.minutes - saved) >= _SAVE_SECONDS:
                    write_weights(weights, path)
                    saved = weights.minutes
                if progress:
                    point = weights.curve[-1]
                    note = f"seconds; {point.games:,} games, winning {point.win_rate:.1%}"
                    progress(int(min(60 * point.minutes, seconds)), int(seconds) or 1, note)
        write_weights(weights, path)
    except BaseException as error:
        write_weights(weights, path)
        if isinstance(error, KeyboardInterrupt):
            raise KeyboardInterrupt(
                f"Interrupted. The weights are in {path}. To resume, repeat the same command."
            ) from None
        raise
    return weights


def _rounds(weights: Weights, seconds: float, workers: int) -> Generator[Weights]:
    """The weights after each round, until they have had so many seconds."""
    done, played = 60 * weights.minutes, sum(weights.games.values())
    share = min(max(seconds, _SHORT_SECONDS) / _LONG_SECONDS, 1) ** 0.5
    first_rate = _FIRST_RATE * (1 if weights.started_from == SCRATCH else share)
    threads = ThreadPoolExecutor(workers + 1)
    try:
        learner = Learner(
            weights.curriculum, weights.for_kernels, weights.seed, played, threads, workers
        )
        learner.round(0)  # The compiler's time is not training.
        began, curve, stretch = monotonic() - done, weights.curve, done * _CURVE_POINTS // seconds
        while done < seconds:
            if done * _CURVE_POINTS // seconds > stretch:
                curve, stretch = weights.curve, done * _CURVE_POINTS // seconds
                learner.forget_results()
            # A round can take many seconds in compiled code, which sees no Ctrl-C. So it has a
            # thread of its own, and this one stays free to save.
            rate = first_rate + (_LAST_RATE - first_rate) * done / seconds
            running = threads.submit(learner.round, rate)
            while not wait([running], _POLL_SECONDS).done:
                pass
            running.result()
            done = monotonic() - began
            point = CurvePoint(done / 60, learner.played, *learner.results())
            values = learner.averaged.astype(np.float16)
            weights = replace(weights, values=values, version=VERSION, curve=(*curve, point))
            yield weights
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
