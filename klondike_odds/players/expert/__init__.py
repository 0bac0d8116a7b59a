"""The strongest blind player, for every rule set. docs/expert.md describes it.

It lists the *plans* that lead to the next unseen card (``state``, ``steps``, ``search``,
``plans``), judges where each ends with a small network (``outlook``, ``sweep``, ``features``,
``network``), and checks the close ones by ``expectimax``. The network's ``weights`` come of
``training`` by ``self_play``.
"""
