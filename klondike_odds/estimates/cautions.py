"""Why a difference between two rule sets may not be what it seems to be."""

import re
import shlex
from collections.abc import Sequence

from klondike_odds.estimates.summary import SOLVER
from klondike_odds.estimates.sweep import Sweep
from klondike_odds.game.rules import KLONDIKE, Rules
from klondike_odds.store.entrants import Entrant
from klondike_odds.store.experiment import Experiment

_NEW_WEIGHTS = "FILE.npz"
_GENERAL = re.compile(r"and \d{3,} other rule sets")
"""In the method of a network that hundreds of rule sets share."""
_TWO_WAYS = ("random", "greedy", "casual")
_OTHER_WAY = (
    "random, greedy and casual change their method at unlimited passes: they then pick among all "
    "the cards that turning can reach, and not only the waste's top one. So part of the change in "
    "their wins is the player's and not the rules'. The players expert, human and "
    "casual:look-first=never play one way throughout."
)
_FACE_UP = (
    "face-up=true does more than show the cards. Dealt cards that happen to lie in sequence then "
    "count as a run and can move together, which changes the odds even with every card known."
)


class Cautions:
    """A player has one warning about its training, with one cure for all of these runs."""

    def __init__(self, runs: Sequence[Experiment]) -> None:
        untrained: dict[str, dict[Rules, Entrant]] = {}
        for run in runs:
            for entrant in run.players:
                if entrant.is_trained is False:
                    untrained.setdefault(entrant.name, {})[run.rules] = entrant
        sweep = Sweep([run.rules for run in runs])
        self._untrained = {
            name: _untrained({sweep.label(rules): entrant for rules, entrant in games.items()})
            for name, games in untrained.items()
        }

    def about(self, name: str, runs: Sequence[Experiment]) -> list[str]:
        """For a difference between one player's games in these runs, or the solver's."""
        games = [run.rules for run in runs]
        has_runs = any(rules.groups != "single" for rules in games)
        warnings = [_FACE_UP] * (has_runs and len({rules.face_up for rules in games}) > 1)
        if name == SOLVER:
            return warnings
        entrants = [(run.players[run.player_names.index(name)], run.rules) for run in runs]
        (ours, first), *others = entrants
        warnings += [
            f"{ours.name} had other code under {second.label} than under {first.label}, so the "
            "difference may be the code's and not the rules'. Play both with the same code."
            for theirs, second in others
            if ours.version is None and ours.fingerprint != theirs.fingerprint
        ]
        is_unlimited = {rules.passes is None for rules in games if rules.stock == "waste"}
        if len(is_unlimited) > 1 and ours.kind in _TWO_WAYS and "look-first=never" not in ours.spec:
            warnings.append(_OTHER_WAY)
        if any(entrant.is_trained is False for entrant, _ in entrants):
            warnings.append(self._untrained[ours.name])
        elif len({entrant.fingerprint for entrant, _ in entrants}) > 1:
            warnings += [
                f"{name} played {rules.label} with a general network, which is weaker than one of "
                f"its own. So its difference may be the player's and not the rules'. "
                f"{_cure(entrant, [rules.label])}"
                for entrant, rules in entrants
                if _GENERAL.search(entrant.method)
            ]
        return warnings


def _untrained(games: dict[str, Entrant]) -> str:
    entrant = next(iter(games.values()))
    methods = "; or by ".join(dict.fromkeys(each.method for each in games.values()))
    return (
        f"{entrant.name} was not trained for {' or '.join(games)}, where it played by {methods}. "
        f"So its difference may be the player's and not the rules'. {_cure(entrant, list(games))}"
    )


def _cure(entrant: Entrant, games: Sequence[str]) -> str:
    from klondike_odds.players.registry import make_player  # Numba is slow to import.

    if entrant.is_replaced or entrant.version != make_player(entrant.kind, KLONDIKE).VERSION:
        again = shlex.quote(entrant.spec)
        return f"These are an earlier version's games: play again with --player {again}."
    items = filter(None, entrant.spec.partition(":")[2].split(","))
    keys = dict(item.split("=", 1) for item in items)
    keys["weights"] = f"{_NEW_WEIGHTS}+{keys.get('weights', 'shipped')}"
    spec = f"{entrant.kind}:{','.join(map('='.join, keys.items()))}"
    rules = " ".join(f"--rules {shlex.quote(game)}" for game in games)
    return (
        f"To cure that, run `klondike-odds train {rules} --out {_NEW_WEIGHTS}`, "
        f"then use `--player {shlex.quote(spec)}`."
    )
