#!/bin/sh
# Installs the build in $1, moves the installation, and uses it from another project.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cmake --install "$1" --prefix "$work/installed"
mv "$work/installed" "$work/moved"
cmake -G Ninja -S "$(dirname "$0")" -B "$work/build" -DCMAKE_PREFIX_PATH="$work/moved"
cmake --build "$work/build"
export EIGEN_CL_MODE=device
"$work/moved/bin/eigen-cl" info
"$work/build/host" "$work/build/libplugin.so"
