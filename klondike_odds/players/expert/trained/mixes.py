"""Print the general network's ``--rules``: the named games, and random mixes of all keys."""

import contextlib
import random
from collections.abc import Sequence
from typing import Any

from klondike_odds import InputError, Rules, parse_rules
from klondike_odds.game.catalogue import game_names
from klondike_odds.game.rules import CHOICES, SWITCHES
from klondike_odds.players.expert.luck import hides_cards

VALUES: dict[str, Sequence[Any]] = {
    **CHOICES,
    **dict.fromkeys(SWITCHES, (False, True)),
    "decks": (1, 1, 2),  # More decks cost many times as much, and the named games have plenty.
    "ranks": range(7, 14),
    "draw": range(1, 6),
    "passes": (None, 1, 2, 3, 5),
    "later_draws": ((), (), (1,), (2, 1)),
    "columns": [
        shape for n in range(5, 10) for shape in (tuple(range(1, n + 1)), (3,) * n, (4,) * n)
    ],
}

random.seed(1)
games = dict.fromkeys(map(parse_rules, (*game_names(), "klondike:draw=4", "klondike:spaces=none")))
while len(games) < 280:
    keys = {key: random.choice(each) for key, each in VALUES.items() if random.random() < 0.35}
    if keys.get("stock", "waste") != "waste":
        reserves = random.randint(2, 7) * (keys["stock"] == "reserves")
        keys |= {"draw": 1, "passes": 1, "reserves": reserves}
    with contextlib.suppress(InputError):
        games[Rules(**keys)] = None
print(*(f"--rules={rules}" for rules in games if hides_cards(rules)))
