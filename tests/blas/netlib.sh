#!/usr/bin/env bash
# Runs netlib's level 2 and 3 testers in $1, for Fortran and CBLAS, with the library $2 preloaded, for the types in $3.
set -euo pipefail
testers=$1 library=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# run TESTER INPUT LEAST_PASSES SIZES STRUCTURES...
run() {
  # Only the reference BLAS reports bad arguments in the way that the testers expect.
  sed -e "s/^[0-9]* *NUMBER OF VALUES OF N/$(wc -w <<<"$4")/" -e "s/^[0-9 ]* VALUES OF N/$4/" "$testers/$2" |
    LD_LIBRARY_PATH=$testers${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} LD_PRELOAD=$library \
      EIGEN_CL_MODE=device EIGEN_CL_LOG=1 "$testers/$1" >summary.out 2>log
  if grep -E 'FAIL|SUSPECT|FATAL|ABANDON|ILLEGAL' ./*.out || grep '^eigen_cl: ' log | grep -v '^eigen_cl: device'; then exit 1; fi
  passes=$(cat ./*.out | grep -c 'PASSED THE.*COMPUTATIONAL')
  echo "$1: $passes routines passed, after $(wc -l <log) products on the device"
  ((passes >= $3))
  for structure in "${@:5}"; do grep -q "$structure" log; done
  rm ./*.out
}

for type in $3; do
  run "xblat2$type" "${type}blat2.in" 16 '0 1 2 5 19' self-adjoint
  run "x${type}cblat2" "${type}in2" 32 '0 1 2 5 19' self-adjoint
  # Triangular matrices reach the device from 32 rows on.
  run "xblat3$type" "${type}blat3.in" 6 '0 1 7 35' self-adjoint 'triangular result'
  run "x${type}cblat3" "${type}in3" 12 '1 7 35' self-adjoint 'triangular result'
done
