#!/bin/sh
# Makes the expert's results, from the repository's root: sh results/expert.sh [--workers N]
# It takes about 90 CPU minutes. The runs are stored under runs/expert/, and resume.
set -e
options="$*"
play() {
    out=runs/expert/$1
    shift
    klondike-odds simulate $options --seed 2028 --no-solver "$@" --out "$out" >/dev/null
}
# At effort 0, weighing a game's luck costs more than playing the games that it would save.
quick=expert:effort=0,adjusted=false

play klondike --player expert --deals 1500
play one-pass/quick --rules one-pass --player $quick,objective=vegas --deals 210000
play one-pass/weighed --rules one-pass --player expert:effort=0,objective=vegas --deals 600
play vegas/quick --rules vegas --player $quick,objective=vegas --deals 3000
for groups in partial whole; do
    strict="worry-back=false,groups=$groups --player $quick,objective=vegas"
    play one-pass/$groups --rules one-pass:$strict --deals 15000
    play vegas/$groups --rules vegas:$strict --deals 3000
done
play draw-one --rules draw-one --player expert --deals 800
play vegas/default --rules vegas --player expert:objective=vegas --deals 3000
play vegas/longer --rules vegas --player expert:effort=40,objective=vegas --deals 2000
python results/expert.py
