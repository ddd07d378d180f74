#!/bin/sh
# Usage: score_depth.sh PREDICTIONS/ TRUTH/ UNIT [OPTION...]
# Scores a depth model that is right only up to scale. UNIT is the metres in a unit of the truth.
# The options, such as --json, go to pixfuse.
set -eu
predictions=${1:?a folder of predictions} truth=${2:?a folder of truths} unit=${3:?a unit}
shift 3

exec pixfuse run "
t = (b * $unit).keep(0.3, 8)
p = a.valid().mask((a > 0) & (t > 0))
p = p * (t.median(mask=p > 0) / p.median())

abs_rel = (absdiff(p, t) / t).mean()
sq_rel = ((p - t).square() / t).mean()
rmse = (p - t).rms()
rmse_log = log(p / t).rms()
ratio = maximum(p / t, t / p)
delta1 = ratio.fraction_below(1.25)
delta2 = ratio.fraction_below(1.25 ** 2)
delta3 = ratio.fraction_below(1.25 ** 3)
coverage = p.count() / t.count()
(abs_rel, sq_rel, rmse, rmse_log, delta1, delta2, delta3, coverage)
" --pairs "$predictions" "$truth" --average "$@"
