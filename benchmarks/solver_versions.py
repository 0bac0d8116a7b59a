"""The solver's CPU time beside another version's, each at its own default budget.

    python benchmarks/solver_versions.py /path/to/other/venv/bin/python klondike 100000

The deals are ten equal blocks, of seeds 3000 to 3009, and the versions take turns at each.
Exits with 1 if one version wins a deal that the other proves lost.
"""

import os
import subprocess
import sys

import versions

FIRST_SEED, BLOCKS = 3000, 10


def main(other_python: str, rules: str, deals: str) -> None:
    pipes: versions.Options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    apart = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    with (
        subprocess.Popen([sys.executable, versions.__file__], **pipes) as ours,
        subprocess.Popen([other_python, versions.__file__], env=apart, **pipes) as theirs,
    ):
        seconds = {ours: [], theirs: []}
        outcomes = {ours: [], theirs: []}
        options = {"rules": rules, "players": []}
        for server in seconds:
            versions.ask(server, options | {"deals": 100, "max_nodes": 1000})
        for block in range(BLOCKS):
            options |= {"deals": int(deals) // BLOCKS, "seed": FIRST_SEED + block}
            for server in (ours, theirs) if block % 2 else (theirs, ours):
                took, rows = versions.ask(server, options)
                seconds[server].append(took)
                outcomes[server] += rows["outcome"]
    differing = sum(
        new != old and "unknown" not in (new, old)
        for new, old in zip(*outcomes.values(), strict=True)
    )
    ratios = [new / old for new, old in zip(*seconds.values(), strict=True)]
    for name, server in (("ours", ours), ("theirs", theirs)):
        each = 1000 * sum(seconds[server]) / len(outcomes[server])
        print(f"{name}: {each:.2f} ms a deal, {outcomes[server].count('unknown')} unknown")
    ratio = sum(seconds[ours]) / sum(seconds[theirs])
    print(f"{rules}: ratio {ratio:.2f} ({min(ratios):.2f} to {max(ratios):.2f} by block)")
    print(f"{differing} verdicts differ")
    sys.exit(differing > 0)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
