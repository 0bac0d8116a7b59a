"""Learns the general search's weights for one family of games, and rewrites weights.json.

    python benchmarks/tune_general.py whitehead

The method is SPSA (Spall, 1992). Each step changes all weights at random, solves one deal with the
change and with its opposite, and moves toward the side that took fewer nodes. It starts from the
weights in the file. The deals are winnable ones of a seed that nothing is measured on, and the
harder a deal has been, the more often it is drawn.
"""

import argparse
import json
import math
from pathlib import Path

import numpy as np

from klondike_odds import parse_rules
from klondike_odds.engine.arrays import stop_flag
from klondike_odds.engine.shuffle import seeded_deals
from klondike_odds.game.outcome import LOST, WON
from klondike_odds.solver.general import attempts
from klondike_odds.solver.general.search import GeneralSearch
from klondike_odds.solver.verdict import Verdicts

TUNING_SEED = 901


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rules", type=parse_rules)
    parser.add_argument("--deals", type=int, default=1500)
    parser.add_argument("--steps", type=int, default=5000)
    parser.add_argument("--max-nodes", type=int, default=20_000)
    parser.add_argument("--rate", type=float, default=0.025)
    args = parser.parse_args()

    path = Path(attempts.__file__).with_name("weights.json")
    family = attempts.family_of(args.rules).name
    learned = json.loads(path.read_text())[family]
    search = GeneralSearch(args.rules, args.max_nodes, 200)
    search.plan["first_nodes"] = args.max_nodes

    def solve(deals, weights):
        search.plan["weights"] = weights.round()
        verdicts = Verdicts.blank(len(deals))
        search.classify(deals, verdicts, stop_flag())
        return verdicts.outcome, np.where(
            verdicts.outcome == WON, verdicts.nodes, 2 * args.max_nodes
        )

    weights = np.array(list(learned.values()), float)
    deals = seeded_deals(TUNING_SEED, range(args.deals), args.rules)
    outcomes, nodes = solve(deals, weights)
    deals, nodes = deals[outcomes != LOST], nodes[outcomes != LOST].astype(float)
    failures = np.zeros(len(deals))
    random, history, first = np.random.default_rng(0), [], np.log(nodes).mean()
    for _ in range(args.steps):
        chances = np.sqrt(nodes) / (1 + failures) ** 2
        row = random.choice(len(deals), p=chances / chances.sum())
        change = random.choice([-1, 1], len(weights)) * (0.25 * abs(weights) + 3)
        plus, minus = (solve(deals[[row]], weights + side * change)[1][0] for side in (1, -1))
        failures[row] += min(plus, minus) > args.max_nodes
        nodes[row] = math.sqrt(nodes[row] * math.sqrt(plus * minus))
        weights -= args.rate * change * math.log(plus / minus) / 2
        history.append(weights.copy())
    weights = np.mean(history[-args.steps // 4 :], axis=0)
    last = np.log(solve(deals, weights)[1]).mean()
    print(f"geometric mean of the nodes: {math.exp(first):.0f} before, {math.exp(last):.0f} after")
    tuned = dict(zip(learned, map(round, weights.tolist()), strict=True))
    path.write_text(json.dumps(json.loads(path.read_text()) | {family: tuned}, indent=2) + "\n")


if __name__ == "__main__":
    main()
