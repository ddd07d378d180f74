#!/bin/sh
# Usage: check_renders.sh RENDERS/ GOLDEN/ REPORT/
# A step of CI. It exits with 1 if a frame has a bad pixel or has moved from its golden copy, and with
# 2 if a check could not be made. REPORT gets report.html to look at, junit.xml for CI, the figures,
# and a heatmap of each frame that moved.
set -eu
renders=${1:?a folder of renders} golden=${2:?a folder of golden frames} report=${3:?a folder}
mkdir -p "$report"
bad=0 moved=0

pixfuse stats "$renders" --fail-on nan,inf --json >"$report/stats.jsonl" || bad=$?

# A little noise is allowed everywhere, and a few fireflies; but no large error.
pixfuse diff "$renders" "$golden" --tolerance 0.002 --relative 0.01 \
    --max-differing 0.1% --hard-tolerance 0.5 -o "$report/{folder}/{stem}.png" \
    --report "$report/report.html" --junit "$report/junit.xml" || moved=$?

exit $((bad > moved ? bad : moved))
