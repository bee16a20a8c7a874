#!/bin/sh
# An example checks its own result. It must do so on the device, and without one.
set -eu
output=$(EIGEN_CL_MODE=device "$1")
echo "$output" | grep 'after [1-9][0-9]* products on the device'
EIGEN_CL_MODE=cpu "$1"
