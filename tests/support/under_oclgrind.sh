#!/bin/sh
# Runs a test under Oclgrind, which reports races and stray accesses only in its log.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# Oclgrind cannot interpret all that its compiler produces at other levels of optimisation.
EIGEN_CL_CACHE_DIR=$work oclgrind --build-options -O1 --data-races --max-errors 10 --log "$work/log" "$@"
cat "$work/log"
test ! -s "$work/log"
