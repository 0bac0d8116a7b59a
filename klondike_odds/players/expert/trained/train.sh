#!/bin/sh
# The commands that made the weights in this folder. Run it in an empty folder, and copy the files.
# Training goes by the clock, so the weights will differ, and a faster machine makes better ones.
# The first stage had neither the sweeps' features nor as wide a search.
set -e
train() { klondike-odds train --workers 1 "$@"; }

train --out first/general.npz --minutes 13 --start scratch --seed 1 \
    --rules 'klondike:draw=1|3,passes=1|3|unlimited' --rules 'klondike:passes=2|5|20' \
    --rules 'klondike:draw=2|4' --rules klondike:worry-back=false \
    --rules 'klondike:spaces=any|none' --rules reversed --rules thumb-and-pouch \
    --rules westcliff --rules easthaven --rules agnes
train --out first/klondike.npz --minutes 18 --start first/general.npz --seed 2 \
    --rules klondike --rules klondike:worry-back=false --rules klondike:passes=20
train --out first/one-pass.npz --minutes 6 --start first/general.npz --seed 4 --rules one-pass
train --out first/any-spaces.npz --minutes 3 --start first/klondike.npz --seed 6 --rules klondike:spaces=any
train --out first/dealt.npz --minutes 5 --start first/general.npz --seed 7 \
    --rules easthaven --rules agnes --rules agnes-sorel --rules whitehead

train --out second/klondike.npz --minutes 32 --start first/klondike.npz --seed 12 \
    --rules klondike --rules klondike:worry-back=false --rules klondike:passes=20
train --out one-pass.npz --minutes 4 --start first/one-pass.npz --seed 14 --rules one-pass
train --out any-spaces.npz --minutes 4 --start second/klondike.npz --seed 16 --rules klondike:spaces=any
train --out dealt.npz --minutes 6 --start first/dealt.npz --seed 17 \
    --rules easthaven --rules agnes --rules agnes-sorel --rules whitehead
train --out agnes-sorel.npz --minutes 18 --start dealt.npz --seed 19 --rules agnes-sorel

# The commands above trained a narrower network, and those below had about half of a core.
# The next two began at a learning rate of 0.004.
train --out third/unlimited.npz --minutes 11 --start second/klondike.npz --seed 21 \
    --rules klondike:draw=1..4 --rules klondike:worry-back=false --rules klondike:passes=20 \
    --rules klondike:spaces=any --rules reversed
train --out third/klondike.npz --minutes 15 --start third/unlimited.npz --seed 22 \
    --rules klondike --rules klondike:worry-back=false --rules klondike:passes=20
train --out third/draws.npz --minutes 16 --start third/klondike.npz --seed 23 \
    --rules klondike:draw=1..3 --rules klondike:worry-back=false --rules klondike:passes=20
train --out few-passes.npz --minutes 9 --start one-pass.npz --seed 24 \
    --rules 'klondike:draw=1|2,passes=1..3' --rules 'one-pass:worry-back=false,groups=partial|whole'

# These had a whole core.
train --out klondike.npz --minutes 55 --start third/draws.npz --seed 31 \
    --rules klondike:draw=1..3 --rules klondike:worry-back=false --rules klondike:passes=20
vegas() { train "$@" --rules 'klondike:passes=1|2|3|5' --rules 'vegas:worry-back=false,groups=partial|whole'; }
vegas --out fourth/vegas.npz --minutes 40 --start klondike.npz --seed 33

# These had from a half to three quarters of a core, but for the last, which had a whole one.
# The shipped decks.npz began from general.npz as it stood after 26 minutes.
vegas --out vegas.npz --minutes 130 --start fourth/vegas.npz --seed 34
train --out general.npz --minutes 125 --start fourth/vegas.npz --seed 35 $(python "$(dirname "$0")/mixes.py")
train --out decks.npz --minutes 60 --start general.npz --seed 36 \
    --rules double-easthaven --rules triple-easthaven
train --out presets.npz --minutes 25 --start general.npz --seed 37 --rules reversed \
    --rules thumb-and-pouch --rules westcliff --rules klondike:draw=4 --rules klondike:spaces=none
