"""Writes the expert's tables and figures from the runs that expert.sh stored.

It also puts the expert's row into players.csv, draws players.png from that file, and plays the
named games.
"""

from pathlib import Path

import pandas as pd

import klondike_odds as ko
from klondike_odds.estimates.tables import ladder_table, vegas_table
from klondike_odds.figures.canvas import WIDE_INCHES
from klondike_odds.figures.one_run import ladder
from klondike_odds.game.catalogue import game_names
from klondike_odds.game.rules import PRESETS
from klondike_odds.game.scoring import CARD_UNITS, WIN_UNITS
from klondike_odds.players.expert.luck import hides_cards

RESULTS, RUNS = Path("results"), Path("runs/expert")
DRAWN = ["random", "greedy", "casual", "expert", "the solver"]
RIVALS = ["expert:effort=0,adjusted=false", "casual"]
ENDS = ["rate", "low", "high"]


def runs_in(folder: Path) -> list[ko.Run]:
    return [ko.open_run(path.parent) for path in sorted(folder.rglob("_manifest.json"))]


def variance_ratios(run: ko.Run) -> dict[str, float]:
    """The variance of a game's raw result over that of its adjusted one, if it has one."""
    (name,) = run.players
    if not run.summary()["players"][name]["adjusted"]:
        return {}
    keys = ("won", "win_luck", "foundation_cards", "card_luck")
    rows = run.rows([f"{name}.{key}" for key in keys])
    won, win_luck, cards, card_luck = (rows[f"{name}.{key}"].astype(float) for key in keys)
    return {
        "wins_variance_ratio": won.var() / (won - win_luck / WIN_UNITS).var(),
        "dollars_variance_ratio": cards.var() / (cards - card_luck / CARD_UNITS).var(),
    }


def named_games() -> list[pd.DataFrame]:
    """Play each game of one or two decks that hides cards, and that no preset has the rules of."""
    tables, played = [], set(PRESETS.values())
    for name in game_names():
        rules = ko.parse_rules(name)
        if rules not in played and rules.decks < 3 and hides_cards(rules):
            played.add(rules)
            run = ko.simulate(name, deals=100, seed=2028, players=RIVALS, solver=False)
            table = ladder_table(run.estimates).assign(rules=name)
            tables.append(table[["rules", "player", "deals", "wins", *ENDS]])
    return tables


def write(name: str, tables: list[pd.DataFrame]) -> None:
    table = pd.concat(tables)
    table.insert(0, "rules", table.pop("rules"))
    table.dropna(axis=1, how="all").to_csv(RESULTS / name, index=False)


def add_to_players(row: pd.DataFrame) -> None:
    others = pd.read_csv(RESULTS / "players.csv")
    others = others[~others["player"].str.startswith("expert")]
    table = pd.concat([others, row.reindex(columns=others.columns.union(row.columns, sort=False))])
    table = table.sort_values("rate", kind="stable")
    table.to_csv(RESULTS / "players.csv", index=False)
    drawn = table.set_index("player").loc[DRAWN].reset_index()
    for end in ENDS:
        drawn[end] = drawn[f"adjusted_{end}"].fillna(drawn[end])
    chart = ladder(drawn, "klondike: how often a game is won")
    (RESULTS / "players.png").write_bytes(*chart.render(WIDE_INCHES, ["png"]))


if __name__ == "__main__":
    write(
        "expert.csv",
        [
            ladder_table(run.estimates).assign(rules=str(run.rules), **variance_ratios(run))
            for run in runs_in(RUNS)
        ],
    )
    for game in ("vegas", "one-pass"):
        tables = [vegas_table(r.estimates).assign(rules=str(r.rules)) for r in runs_in(RUNS / game)]
        write(f"{game}-returns.csv", tables)
    write("named-games.csv", named_games())
    add_to_players(ladder_table(ko.open_run(RUNS / "klondike").estimates))
