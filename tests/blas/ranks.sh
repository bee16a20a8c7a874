#!/bin/sh
# Runs the ScaLAPACK example $1 on two ranks of this host. Both must use the device, for products as deep as the matrix.
# The program $2 must succeed on two ranks too.
set -eu
mpirun --allow-run-as-root --oversubscribe -np 2 "$2"
output=$(EIGEN_CL_MODE=device EIGEN_CL_LOG=1 mpirun --allow-run-as-root --oversubscribe -np 2 "$1" 300 2>&1) || {
  echo "$output"
  exit 1
}
echo "$output"
for rank in 0 1; do
  echo "$output" | grep -q "rank $rank: right .* after [1-9][0-9]* products on the device"
done
echo "$output" | grep -q 'device double 300x150x300'
